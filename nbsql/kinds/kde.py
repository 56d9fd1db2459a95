"""Kernel density, counted on a grid so that it stays additive and keeps no rows."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from nbsql.checks import check_number
from nbsql.data import Cast, Statistics, WeightedRows
from nbsql.errors import OptionError
from nbsql.kinds.aggregates import Bag
from nbsql.kinds.base import NUMBERS, Feature, Kind, Smoother, casts_of, check_spread
from nbsql.kinds.bin_names import as_cell, spell_number
from nbsql.kinds.portable import Numbered, Row, bounded, flushed, number
from nbsql.kinds.terms import LogProbabilities, Lookup, Scope
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/kde")
_bandwidths = Template("kinds/bandwidths")

_SAMPLE_ROWS = 200_000
_COLUMNS_AT_ONCE = 8  # Exact quantiles do not spill to disk.
_KNOTS_PER_BANDWIDTH = 8
_MOST_KNOTS = 1_000


class Grid(NamedTuple):
    """Knot i lies at centre + scale * sinh(i * step): even in the bulk, wider in the tails.

    So an outlier, now or in a later batch, costs few knots and no detail.
    """

    centre: float
    scale: float
    step: float


@dataclass(frozen=True)
class KernelDensity(Kind):
    """A Gaussian kernel. Unless `bandwidth` is given, each class has its own by R's `nrd0`."""

    name = "kde"
    families = NUMBERS | {"time"}
    relation = "≈"

    bandwidth: float | None = None
    class_bandwidths: Mapping[str, float] | None = None
    grid: Grid | None = None

    def __post_init__(self) -> None:
        if self.bandwidth is not None and not check_number("bandwidth", self.bandwidth):
            raise OptionError("bandwidth must be more than 0.")
        self._set(grid=self.grid and Grid(*map(float, self.grid)))

    @classmethod
    def prepare(
        cls, features: Sequence["Feature[KernelDensity]"], rows: WeightedRows
    ) -> list[Feature]:
        sample = rows.sample(_SAMPLE_ROWS, [feature.columns[0] for feature in features])
        spreads: dict[int, dict[str | None, _Spread]] = {}
        for start in range(0, len(features), _COLUMNS_AT_ONCE):
            some = features[start : start + _COLUMNS_AT_ONCE]
            read, cells = sample.read(casts_of(some)), [feature.cell for feature in some]
            query = _bandwidths.spreads(read, cells, rows.weighted, rows.size / sample.size)
            for index, label, *spread in rows.session.rows(query):
                spreads.setdefault(start + index, {})[label] = _Spread(*spread)
        return [
            feature if feature.kind.grid else _fixed(feature, spreads.get(index, {}))
            for index, feature in enumerate(features)
        ]

    @property
    def learns_from_labels(self) -> bool:
        return self.bandwidth is None

    def restricted_to(self, classes: Collection[str]) -> Kind:
        kept = {c: width for c, width in (self.class_bandwidths or {}).items() if c in classes}
        return replace(self, class_bandwidths=kept)

    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(columns[0], "number")]

    def aggregates(self, feature: Feature) -> list[Bag]:
        steps = _sql.position(feature.cell, self.grid), _sql.knots_beside()
        return [Bag(steps, _sql.nearness(), has_integers=True)]

    def smooth(self, feature: Feature, smoother: Smoother) -> Sql:
        own = self.class_bandwidths or {}
        return _sql.smooth(self.grid, [own.get(c, self.bandwidth) for c in smoother.classes.texts])

    def score_terms(self, feature: Feature, table: LogProbabilities, scope: Scope) -> list[Lookup]:
        """A line through the two nearest knots, followed past the last."""
        if not (knots := sorted(int(str(value)) for value in table.rows or ())):
            return []
        position = _sql.position(feature.cell, self.grid)
        at = scope.define("found", f"position_{feature.name}", position)
        below = _sql.knot_below(at, knots[0], knots[-1])
        below = scope.define("combined", f"knot_{feature.name}", below)
        values = list(map(str, knots))
        return [
            Lookup(
                _sql.knot_value(below, side),
                _sql.knot_index(below, side, knots[0]),
                values,
                _sql.share(at, below, side),
            )
            for side in (0, 1)
        ]

    def portable_terms(self, feature: Feature, table: LogProbabilities, row: Row) -> list[Numbered]:
        if not self.grid or not (knots := sorted(int(str(value)) for value in table.rows or ())):
            return []
        (centre, scale, step), name = self.grid, feature.name
        x = bounded(row.cell(feature.casts[0]), 1e-30 * scale, min(1e308 * scale, 1e308))
        grid = {
            "centre": flushed(centre, 1e-30 * scale),
            "scale": number(scale),
            "step": number(step),
        }
        at = row.define("found", f"position_{name}", _sql.position(x, grid))
        below = row.define("combined", f"knot_{name}", _sql.portable_knot(at, knots[0], knots[-1]))
        values = list(map(str, knots))
        return [
            Numbered(_sql.knot_index(below, side, knots[0]), values, _sql.share(at, below, side))
            for side in (0, 1)
        ]

    @classmethod
    def distribution(
        cls, features: Sequence["Feature[KernelDensity]"], statistics: Statistics
    ) -> Sql:
        return _sql.distribution(statistics.counts, features)

    def spoken(self, columns: Sequence[Column], values: Sequence[str], most: int = 0) -> list[str]:
        return [spell_number(float(value), columns[0]) for value in values]

    def example(self, columns: Sequence[Column], value: str) -> list[float | str]:
        return [as_cell(float(value), columns[0])]


class _Spread(NamedTuple):
    bandwidth: float
    median: float
    low: float
    high: float


def _fixed(feature: Feature[KernelDensity], spreads: dict[str | None, _Spread]) -> Feature:
    """Choose the bandwidths, and a grid fine enough for the narrowest of them."""
    whole = spreads.pop(None, _Spread(1.0, 0.0, 0.0, 0.0))
    check_spread(feature.name, whole.high - whole.low)
    given = feature.kind.bandwidth
    widths = {} if given else {label: spread.bandwidth for label, spread in spreads.items()}
    usual = given or whole.bandwidth
    scale = 16 * whole.bandwidth if not given else 16 * max(given, whole.bandwidth)
    reach = 4 * max([usual, *widths.values()])
    low, high = (
        math.asinh((x - whole.median) / scale) for x in (whole.low - reach, whole.high + reach)
    )
    finest = min(widths.values(), default=usual) / _KNOTS_PER_BANDWIDTH / scale
    step = max(finest / 2, (high - low) / _MOST_KNOTS)
    grid = Grid(whole.median, scale, step)
    return feature.with_settings(bandwidth=usual, class_bandwidths=widths, grid=grid)
