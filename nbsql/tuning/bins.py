"""Quantile bins whose edges are short numbers."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbsql.tuning.arrays import Floats, Integers, short, totals

# An edge may move by this share of a bin to reach a rounder number.
_SLACK = 0.25

_TIME_UNITS = np.array([86_400.0, 3_600.0, 60.0, 1.0])


class Scale(NamedTuple):
    """A column's range, and short numbers near its mean and standard deviation."""

    low: float
    high: float
    centre: float
    deviation: float

    def standardise(self, numbers: Floats) -> Floats:
        return (np.clip(numbers, self.low, self.high) - self.centre) / self.deviation


class Quantiles:
    """The distinct values of a column, and the share of the weight at or below each."""

    def __init__(self, numbers: Floats, weights: Floats, is_time: bool = False) -> None:
        present = ~np.isnan(numbers)
        self.values, positions = np.unique(numbers[present], return_inverse=True)
        self._ranks = np.full(len(numbers), len(self.values))
        self._ranks[present] = positions
        below = np.cumsum(totals(positions, weights[present], len(self.values)))
        self._below = below / below[-1] if len(below) else below
        self._is_time = is_time

    def edges(self, bins: int) -> Floats:
        """Where ties swallow cuts, the rest are spread over the distinct values."""
        gaps = len(self.values) - 1
        if gaps < bins:
            return self._round_within(self.values[:-1], self.values[1:])
        wanted = np.arange(1, bins) / bins
        cuts, first, last = (
            np.minimum(np.searchsorted(self._below, wanted + shift - 1e-9), gaps - 1)
            for shift in (0, -_SLACK / bins, _SLACK / bins)
        )
        spare = bins - 1 - len(np.unique(cuts))
        spread = np.arange(1, spare + 1) * gaps // (spare + 1)
        reach = int(_SLACK * gaps / (spare + 1))
        first, last = np.append(first, spread - reach), np.append(last, spread + reach)
        edges = np.unique(self._round_within(self.values[first], self.values[last + 1]))
        return edges[np.unique(np.searchsorted(self.values, edges, "right"), return_index=True)[1]]

    def bins(self, edges: Floats) -> Integers:
        """Each row's bin, from 1. An edge belongs to the bin below it, and 0 is missing."""
        bins: Integers = np.append(np.searchsorted(edges, self.values) + 1, 0)[self._ranks]
        return bins

    @cached_property
    def scale(self) -> Scale | None:
        """None unless the column is a measurement whose squares a double can hold."""
        if len(self.values) <= 2 or self._is_time:
            return None
        low, high = (float(each) for each in self.values[[0, -1]])
        if not 1e-100 < high - low < 1e100:
            return None
        shares = np.diff(self._below, prepend=0)
        centre = float(shares @ self.values)
        deviation = math.sqrt(shares @ (self.values - centre) ** 2) or high - low
        digits = 2 - math.floor(math.log10(deviation))
        return Scale(low, high, min(max(round(centre, digits), low), high), short(deviation))

    def _round_within(self, lows: Floats, highs: Floats) -> Floats:
        """The roundest number or time from each low up to its high, nearest to their middle."""
        middles = lows / 2 + highs / 2
        with np.errstate(all="ignore"):
            if self._is_time:
                choices = np.round(middles / _TIME_UNITS[:, None]) * _TIME_UNITS[:, None]
            else:
                powers = np.floor(np.log10(highs - lows)) + np.array([[1], [0], [-1]])
                # Dividing by a whole power of ten gives the double that prints shortly.
                up, down = 10 ** np.maximum(powers, 0), 10 ** np.maximum(-powers, 0)
                choices = np.ceil(middles / up * down - 0.5 - 1e-9) * up / down
        choices = np.vstack([choices, lows])
        fits = (lows <= choices) & (choices < highs)
        rounded: Floats = choices[fits.argmax(axis=0), np.arange(len(lows))] + 0.0
        return rounded
