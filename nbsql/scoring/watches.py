"""What `drift` looks at in each input column, going by what the column's own feature counted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from nbsql.data import Cast
from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Amount, Bag, Histogram, Levels, Measurement
from nbsql.kinds.terms import Gaussians, LogProbabilities
from nbsql.scoring.scorer import Scorer
from nbsql.sql import Column, Sql, Template

_sql = Template("scoring/drift_tallies")

_MOST_BINS = 20

# Whatever the distribution, at most 4% of it lies this far out (Chebyshev; Markov).
_DEVIATIONS, _TIMES_THE_RATE, _BEYOND_ANYWAY = 5, 25, 0.04

# Where no end was stored, the range is taken to reach this many spans beyond the outer edges.
_SPANS = 2


@dataclass(frozen=True)
class Watch:
    """One input column, and how its cells are set beside a feature's statistics."""

    cast: Cast
    feature: Feature
    form: Literal["levels", "terms", "bins", "knots", "moments", "total", "gaps"]

    key: Sql
    """A level; a bin's number, negative if the cell is out of range; or for "moments" and "total",
    a number that is in range from -1 to 1. Otherwise only whether it is NULL matters."""
    bag: Bag | None = None

    names: Sequence[str] = ()
    """The stored values that it reads, in order."""
    step: int = 1
    """So many neighbouring bins are one."""
    centre: float = 0.0
    radius: float = 1.0

    beyond: float = 0.0
    open_ends: Sequence[str] = ()
    """Training may itself have been out of range: by this share, and in these bins."""

    is_clock: bool = False
    """Whether the model expects later values, and ignores them."""

    @property
    def is_text(self) -> bool:
        return self.cast.column.family in ("text", "enum")


def watches(scorer: Scorer) -> list[Watch]:
    """One for each input column, in their order."""
    readers: dict[Column, list[Feature]] = {}
    for feature in scorer.features:
        for column in feature.columns:
            readers.setdefault(column, []).append(feature)
    return [_watch(scorer, column, features) for column, features in readers.items()]


def _watch(scorer: Scorer, column: Column, features: Sequence[Feature]) -> Watch:
    feature = min(features, key=lambda each: each.kind.is_interaction)
    kind, table = feature.kind, scorer.numbers.get(feature.name)
    casts = feature.casts if kind.is_interaction else kind.casts([column])
    cast = next(each for each in casts if each.column == column)
    cell = cast.ref
    gaps = Watch(cast, feature, "gaps", _sql.presence(cell, cast.form == "text"))
    if kind.is_interaction:
        return gaps
    if histogram := kind.histogram(cast, _MOST_BINS):
        return _bins(gaps, histogram, features)
    if len(feature.columns) > 1:
        return _total(gaps, cell, [column.name])
    match kind.aggregates(feature):
        case [Levels()]:
            return replace(gaps, form="levels", key=cell)
        case [Bag() as bag]:
            form: Literal["terms", "knots"] = "terms" if kind.counts_terms([column]) else "knots"
            return replace(gaps, form=form, bag=bag)
        case [Measurement(clip=clip)] if isinstance(table, Gaussians):
            return _moments(gaps, cell, table, clip)
        case [Amount("present", present), Amount(absent)]:
            key = _sql.second_if(present)
            return replace(gaps, form="bins", key=key, names=[absent, "present"])
        case [Amount(events), Amount(rows)] if isinstance(table, LogProbabilities) and table.rows:
            most = _TIMES_THE_RATE * (1 - min(table.rows[rows]))  # Each row adds minus the rate.
            return _total(gaps, cell, [events, rows], most)
        case [Amount(value)]:
            return _total(gaps, cell, [value])
    return gaps


def _total(watch: Watch, cell: Sql, names: Sequence[str], most: float = 1e30) -> Watch:
    key = _sql.scaled(cell, 0.0, most, 3.0)
    return replace(watch, form="total", key=key, names=names, radius=most, beyond=_BEYOND_ANYWAY)


def _moments(watch: Watch, cell: Sql, table: Gaussians, clip: tuple[float, float] | None) -> Watch:
    """An outlier is drawn in, so that a few cannot move the mean."""
    reaches = [_DEVIATIONS * math.sqrt(variance) for variance in table.variances]
    ends = [m + side * r for m, r in zip(table.means, reaches, strict=True) for side in (-1, 1)]
    low, high = clip or (min(ends), max(ends))
    # Rounding must not put an end itself out of range.
    centre = low / 2 + high / 2
    radius = max(high - centre, centre - low) * (1 + 1e-9) or 1.0
    key = _sql.scaled(cell, centre, radius, 1.000001 if clip else 3.0)
    return replace(
        watch, form="moments", key=key, centre=centre, radius=radius, beyond=_BEYOND_ANYWAY
    )


def _bins(watch: Watch, bins: Histogram, features: Sequence[Feature]) -> Watch:
    """The range is the one that tuning saw, as far as any of the column's features kept it."""
    cast, edges, names = watch.cast, bins.edges, bins.names
    watch = replace(watch, form="bins", key=bins.number, names=names, step=bins.step)
    if not edges:
        return watch
    ranges = (each.kind.stored_range(each.columns.index(cast.column)) for each in features)
    low, high = next(filter(None, ranges), (bins.low, bins.high))
    open_ends = [name for name, end in ((names[0], low), (names[-1], high)) if end is None]
    reach = _SPANS * (edges[-1] - edges[0]) or math.inf
    low = edges[0] - reach if low is None else low
    high = edges[-1] + reach if high is None else high
    key = _sql.negative_outside(bins.number, cast.ref, low, high)
    return replace(watch, key=key, open_ends=open_ends, is_clock=bins.is_clock)
