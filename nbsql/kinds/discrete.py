"""What the kinds share under which a row has one value out of several."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nbsql.checks import check_number
from nbsql.kinds.base import Feature, Kind, Smoother
from nbsql.kinds.terms import Lookup, Route
from nbsql.sql import Sql, Template

_sql = Template("kinds/discrete")

# Up to here, comparing with each value in turn is faster than an enum's hash table.
_FEW_VALUES = 24


@dataclass(frozen=True, kw_only=True)
class Discrete(Kind):
    """P(value | class) is the value's smoothed share of the class's rows."""

    missing_level: bool = False
    """Whether a missing value is evidence like any other, or adds nothing."""

    shrinkage: float | None = None
    """Instead of `alpha`: this many pseudo-rows per value, shared out by the classes' sizes."""

    def __post_init__(self) -> None:
        if self.shrinkage is not None:
            check_number("shrinkage", self.shrinkage)

    def smooth(self, feature: Feature, smoother: Smoother) -> Sql:
        return _sql.smooth(smoother.options, self.shrinkage, smoother.dense)

    def without_evidence_from(self, feature: Feature, absent: Collection[str]) -> Feature:
        if self.missing_level and any(column.name in absent for column in feature.columns):
            return Feature(feature.name, feature.columns, self, weight=0.0)
        return feature


def position(text: Sql, values: Sequence[str]) -> Sql:
    """The text's position among the values, from 1, or NULL."""
    if len(values) > _FEW_VALUES and not any("\0" in value for value in values):
        return _sql.hashed_position(text, values)
    return _sql.position(text, values)


def numbered_lookup(feature: Feature[Discrete], number: Sql | Route) -> Lookup:
    """For values that a row finds by their number: bins and rules."""
    names = feature.kind.value_order(feature.columns) or ()
    values = [*names, None] if feature.kind.missing_level else names
    if isinstance(number, Route):
        return Lookup(Sql(), values=values, route=number)
    return Lookup(_sql.name_of(names, number), _sql.or_else(number, len(names) + 1), values)
