"""The candidates that read one column of levels, numbers or times."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from nbsql.data import Cast
from nbsql.kinds import Binned, Categorical, Feature, Gaussian
from nbsql.tuning import held_out
from nbsql.tuning.arrays import Floats, ranks
from nbsql.tuning.axes import LEAST_ROWS
from nbsql.tuning.candidates import Candidate, Role
from nbsql.tuning.ordering import Order
from nbsql.tuning.sample import Sample
from nbsql.tuning.survey import open_casts

_LEAST_BINS, _MOST_BINS = 8, 128
_MOST_BINS_IN_ALL = 40_000
_MOST_COUNTS = 600_000
_CALENDAR_BINS = 24
_PSEUDO_ROWS = 2.0

# In seconds: from a cycle's first value to its last.
_CYCLES = {"month": 320 * 86_400, "weekday": 5 * 86_400, "hour": 22 * 3_600}

# Whole numbers that are more distinct than this cannot be told from measurements.
_MOST_CODES_PER_ROW = 0.75
_MOST_HANDY_CODES = 2_000


def for_levels(sample: Sample, feature: Feature) -> Candidate:
    return _levels(sample, feature.name, Cast(feature.columns[0], "level"), Role.COLUMN)


def for_number(sample: Sample, feature: Feature, order: Order | None) -> Iterator[Candidate]:
    """Its bins; then a time's calendar, or a number's trend and its values as codes."""
    whole, *calendar = open_casts(feature)
    name, quantiles = feature.name, sample.quantiles(whole)
    distinct = quantiles.values
    has_an_end = bool(order or calendar)
    wanted = _bins_per_column(sample)
    until = float(distinct[-1]) if has_an_end and len(distinct) else None
    role = Role.CLOCK if order else Role.BINS if quantiles.scale else Role.COLUMN
    yield _bins(sample, name, whole, wanted, role, until)
    for cast in calendar if order is not Order.SCHEDULE else ():
        # Until it has come round once, a part of a clock is only the clock again.
        if len(sample.quantiles(cast).values) > 1 and (
            not order or np.ptp(distinct) > _CYCLES[cast.form]
        ):
            yield _bins(sample, f"{name} ({cast.form})", cast, _CALENDAR_BINS, Role.COLUMN)
    if has_an_end:
        return
    if scale := quantiles.scale:
        kind = Gaussian(pooled=True, clip=(scale.low, scale.high))
        contributions = held_out.of_trend(sample, scale.standardise(sample.values(whole)))
        yield Candidate(
            (Feature(f"{name} (trend)", feature.columns, kind),), Role.TREND, contributions, whole
        )
    if wanted < len(distinct) < _MOST_CODES_PER_ROW * len(sample) and not (distinct % 1).any():
        yield _levels(sample, f"{name} (levels)", whole, Role.CODES)


def _bins_per_column(sample: Sample) -> int:
    """About the root of the rows; fewer in a wide table, whose model would else be huge."""
    classes, columns = len(sample.classes), len(sample.draw.identity)
    affordable = min(_MOST_BINS_IN_ALL, _MOST_COUNTS // classes) // columns
    wanted = max(math.isqrt(len(sample)), classes)
    return max(min(wanted, affordable, _MOST_BINS), _LEAST_BINS)


def _levels(sample: Sample, name: str, cast: Cast, role: Role) -> Candidate:
    values = sample.values(cast)
    feature = Feature(name, (cast.column,), Categorical(**_settings(sample, values)))
    contributions = held_out.of_cells(sample, ranks(values), _PSEUDO_ROWS)
    if role is Role.CODES:
        is_bulky = len(sample.quantiles(cast).values) > _MOST_HANDY_CODES
        return Candidate((feature,), role, contributions, trial=name, is_bulky=is_bulky)
    return Candidate((feature,), role, contributions, cast)


def _bins(
    sample: Sample, name: str, cast: Cast, bins: int, role: Role, until: float | None = None
) -> Candidate:
    quantiles = sample.quantiles(cast)
    edges, part = quantiles.edges(bins), None if cast.form == "number" else cast.form
    numbers = quantiles.bins(edges)
    ends = (sample.values(cast)[numbers == end] for end in (1, len(edges) + 1))
    kind = Binned(
        edges.tolist(),
        part=part,
        plain_names=True,
        until=until,
        lone_values=[float(end[0]) for end in ends if len(end) >= LEAST_ROWS and not np.ptp(end)],
        **_settings(sample, sample.values(cast)),
    )
    contributions = held_out.of_cells(sample, numbers, _PSEUDO_ROWS)
    feature = Feature(name, (cast.column,), kind)
    # A rule would count how late a row is.
    return Candidate((feature,), role, contributions, cast if until is None else None)


def _settings(sample: Sample, values: Floats) -> dict[str, Any]:
    """A missing value is evidence only where training had some."""
    has_missing = bool(np.isnan(values).any())
    return {"missing_level": has_missing, "shrinkage": sample.shrinkage(_PSEUDO_ROWS)}
