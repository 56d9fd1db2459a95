"""The drawn rows, dealt into the folds that are held out in turn."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nbsql.data import Cast, Classes, WeightedRows
from nbsql.kinds import Smoothing
from nbsql.sql import Template
from nbsql.tuning.arrays import Flags, Floats, Integers, ranks, short, totals
from nbsql.tuning.bins import Quantiles
from nbsql.tuning.copies import observations
from nbsql.tuning.drawing import Draw

_sql = Template("tuning/sample")

FOLDS = 10

_MOST_ROWS = 40_000
_MOST_TIMES_USUAL_WEIGHT = 4


@dataclass(frozen=True)
class Sample:
    """Rows in a random order, but for the `judged` ones, which come first."""

    draw: Draw
    classes: Classes
    sources: Integers
    """Each row's index in the draw. One that stands for several observations may recur."""

    labels: Integers
    folds: Integers
    weights: Floats
    """What each row adds to a count. An observation has 1 on average."""
    votes: Floats
    """What it adds to a loss: its weight, capped so that a few rows cannot decide."""
    support: Floats
    """How many observations it stands for."""

    unit: float
    """The weight of one observation in the input."""
    judged: int
    """So many rows are scored, each by the counts of other folds."""
    lone_share: float
    """Of the rows that could not be, as no such fold has their class."""
    in_time_order: bool
    """Whether the folds are periods, so that only earlier ones count. The later half is judged."""
    textbook: Smoothing | None = None
    """The user's smoothing, if it replaces ours."""

    _quantiles: dict[Cast, Quantiles] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.labels)

    def values(self, cast: Cast) -> Floats:
        return self.draw.values[cast][self.sources]

    def quantiles(self, cast: Cast) -> Quantiles:
        """Half as the rows are, half as if classes were equal, so that rare ones get bins too."""
        if cast not in self._quantiles:
            weights = self.votes * (1 + 1 / (len(self.classes) * self.shares))[self.labels]
            is_time = cast.form == "number" and cast.column.family == "time"
            self._quantiles[cast] = Quantiles(self.values(cast), weights, is_time)
        return self._quantiles[cast]

    def shrinkage(self, pseudo_rows: float) -> float | None:
        """The setting of a kind that smooths by so many observations."""
        return None if self.textbook else short(pseudo_rows * self.unit, 6)

    def without_fold(self, by_fold: Floats) -> Floats:
        """From statistics of each fold, those that may score it."""
        return _without_fold(by_fold, self.in_time_order)

    def by_fold_and_class(self, amounts: Floats) -> Floats:
        """Each fold's view of the other folds' sums, by class."""
        keys = self.folds * len(self.classes) + self.labels
        return self.without_fold(totals(keys, amounts, FOLDS, len(self.classes)))

    @cached_property
    def shares(self) -> Floats:
        """Each class's share of the weight here."""
        sizes = totals(self.labels, self.weights, len(self.classes))
        shares: Floats = sizes / sizes.sum()
        return np.maximum(shares, 1e-12)

    @cached_property
    def rows(self) -> WeightedRows:
        """The same rows for SQL: `nb__row` counts from 0, and `nb__held_out` is the fold."""
        drawn = self.draw.rows
        positions, weights = self.draw.positions[self.sources], self.weights * self.unit
        query = _sql.arranged(drawn.relation, positions, weights, self.folds)
        table = drawn.session.scratch("tuning", query)
        return replace(drawn, relation=table, size=len(self), weighted=True)


def deal(draw: Draw, classes: Classes, groups: Floats | None, times: Floats | None) -> Sample:
    """A group's rows share a fold. With `times`, the folds follow each other."""
    support = observations(draw)
    unit = float(draw.weights.sum() / support.sum())
    weights = draw.weights * draw.boosts[draw.labels] / draw.inclusion
    weights *= support.sum() / weights.sum()
    votes = _capped(weights / support, draw.labels) * support
    # Observations of one row go to different folds.
    pieces = np.minimum(support, min(FOLDS, _MOST_ROWS // len(support))).astype(np.int64)
    sources = np.repeat(np.arange(len(pieces)), pieces)
    labels = draw.labels[sources]
    members = np.arange(len(sources)) if groups is None else _members(groups[sources])
    folds = _in_turn(members, labels) if times is None else _periods(members, times[sources])
    asked = folds >= (0 if times is None else FOLDS // 2)
    judged = asked & _has_peers(labels, folds, len(classes), times is not None)
    natural = (votes / pieces)[sources] / draw.boosts[labels]
    order = np.lexsort((np.random.default_rng(0).permutation(len(sources)), ~judged))
    sources = sources[order]
    return Sample(
        draw,
        classes,
        sources,
        labels[order],
        folds[order],
        weights=(weights / pieces)[sources],
        votes=(votes / pieces)[sources],
        support=(support / pieces)[sources],
        unit=short(unit, 6),
        judged=int(judged.sum()),
        lone_share=float(natural[asked & ~judged].sum() / natural[asked].sum()),
        in_time_order=times is not None,
    )


def _capped(weights: Floats, labels: Integers) -> Floats:
    """No row far outweighs the usual one of its class, and the mean is 1."""
    order = np.lexsort((weights, labels))
    sizes = np.bincount(labels)
    upper_quartiles = weights[order][np.maximum(np.cumsum(sizes) - 1 - sizes // 4, 0)]
    capped: Floats = np.minimum(weights, _MOST_TIMES_USUAL_WEIGHT * upper_quartiles[labels])
    return capped / float(capped.mean())


def _members(groups: Floats) -> Integers:
    """Groups numbered from 0. A row without one is a group of its own."""
    return ranks(np.where(np.isnan(groups), -1.0 - np.arange(len(groups)), groups))


def _in_turn(members: Integers, labels: Integers) -> Integers:
    """Groups are dealt class by class, so that every fold has its share of each."""
    first_rows = np.unique(members, return_index=True)[1]
    turns = np.argsort(np.lexsort((first_rows, labels[first_rows])))
    return turns[members] % FOLDS


def _periods(members: Integers, times: Floats) -> Integers:
    """A group belongs to the period of its last row, and a row without a time to the first."""
    ends = np.full(members.max() + 1, -np.inf)
    np.fmax.at(ends, members, times)
    earlier = np.searchsorted(np.sort(ends[members]), ends[members])
    periods = ranks(earlier * FOLDS // len(members))
    return periods + (FOLDS - 1 - int(periods.max()))


def _has_peers(labels: Integers, folds: Integers, classes: int, in_time_order: bool) -> Flags:
    """Rows whose class is counted without them."""
    sizes = totals(folds * classes + labels, np.ones(len(labels)), FOLDS, classes)
    has_peers: Flags = _without_fold(sizes, in_time_order)[folds, labels] > 0
    return has_peers


def _without_fold(by_fold: Floats, in_time_order: bool) -> Floats:
    counted = np.tri(FOLDS, k=-1) if in_time_order else 1 - np.eye(FOLDS)
    return (counted @ by_fold.reshape(FOLDS, -1)).reshape(by_fold.shape)
