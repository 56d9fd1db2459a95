"""Continuous numbers: a bell curve per class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nbsql.checks import check_number
from nbsql.data import Cast, Statistics
from nbsql.kinds.aggregates import Measurement
from nbsql.kinds.base import NUMBERS, Feature, Kind, Smoother
from nbsql.kinds.portable import Addends, Row, bounded, flushed, number
from nbsql.kinds.terms import Gaussians
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/gaussian")

VARIANCE_FLOOR = 1e-9
"""No class's variance is less than this share of the feature's own."""


@dataclass(frozen=True)
class Gaussian(Kind):
    """A mean and a variance per class.

    pooled: give every class the same variance.
    clip: (low, high); a number outside counts as the nearer of the two.
    """

    name = "gaussian"
    families = NUMBERS | {"time"}
    table = "gaussians"
    relation = "≈"
    is_curve = True

    pooled: bool = False
    clip: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.clip is not None:
            low = check_number("The low end of clip", self.clip[0], -math.inf)
            self._set(clip=(low, check_number("The high end of clip", self.clip[-1], low)))

    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(columns[0], "number")]

    def aggregates(self, feature: Feature) -> list[Measurement]:
        return [Measurement(feature.cell, self.clip)]

    def stored_range(self, position: int) -> tuple[float, float] | None:
        return self.clip

    def smooth(self, feature: Feature, smoother: Smoother) -> Sql:
        return _sql.smooth(self.pooled, smoother.options, VARIANCE_FLOOR)

    def portable_terms(self, feature: Feature, table: Gaussians, row: Row) -> list[Addends]:
        """1e90 deviations away, no class explains a number; nor would any further away."""
        deviation = math.sqrt(min(table.variances))
        tiny, huge = 1e-30 * deviation, 1e90 * deviation + 2 * max(map(abs, table.means))
        x = bounded(row.cell(feature.casts[0]), tiny, huge)
        x = row.define("found", f"x_{feature.name}", x)
        if self.clip:
            clipped = _sql.clipped(x, *(flushed(each, tiny) for each in self.clip))
            x = row.define("combined", f"clipped_{feature.name}", clipped)
        densities = []
        for mean, rest, variance in zip(
            table.means, table.mean_rests, table.variances, strict=True
        ):
            matters = number(rest) if abs(rest) > 1e-13 * deviation else None
            densities.append(_sql.log_density(x, flushed(mean, tiny), number(variance), matters))
        return [Addends(densities)]

    @classmethod
    def distribution(cls, features: Sequence[Feature], statistics: Statistics) -> Sql:
        dated = [feature.name for feature in features if feature.columns[0].family == "time"]
        pooled = [feature.name for feature in features if feature.kind.pooled]
        return _sql.distribution(statistics.moments, dated, pooled, VARIANCE_FLOOR)

    def cautious(self) -> Kind:
        """Moments cannot tell a wider class from a few outliers, so only the means count."""
        return replace(self, pooled=True)

    def spoken(self, columns: Sequence[Column], values: Sequence[str], most: int = 0) -> list[str]:
        return [value.removesuffix(".0").removesuffix(" 00:00:00") for value in values]
