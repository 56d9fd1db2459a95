"""Counts of events: a rate per class."""

from collections.abc import Sequence
from dataclasses import dataclass

from nbsql.data import Cast, Statistics
from nbsql.kinds.aggregates import Amount
from nbsql.kinds.base import NUMBERS, Feature, Kind, Smoother
from nbsql.kinds.portable import Addends, Row, number, times
from nbsql.kinds.terms import Formula, LogProbabilities, Scope, Term
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/poisson")


@dataclass(frozen=True)
class Poisson(Kind):
    """The rate is (events + alpha) / rows, as in R's naivebayes."""

    name = "poisson"
    families = NUMBERS
    is_curve = True

    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(columns[0], "count")]

    def aggregates(self, feature: Feature) -> list[Amount]:
        return [Amount("events", feature.cell), Amount("rows", _sql.has_value(feature.cell))]

    def smooth(self, feature: Feature, smoother: Smoother) -> Sql:
        return _sql.smooth(smoother.options)

    def score_terms(self, feature: Feature, table: LogProbabilities, scope: Scope) -> list[Term]:
        factorial = _sql.less_log_factorial(feature.cell)
        in_every_class = scope.define("found", f"factorial_{feature.name}", factorial)
        return [*self.aggregates(feature), Formula(lambda _: in_every_class)]

    def portable_terms(self, feature: Feature, table: LogProbabilities, row: Row) -> list[Addends]:
        cast, rows = feature.casts[0], table.rows or {}
        once = [_sql.once(row.cell(cast), number(each)) for each in rows["rows"]]
        return [times(row, cast, rows["events"]), Addends(once)]

    @classmethod
    def distribution(cls, features: Sequence[Feature], statistics: Statistics) -> Sql:
        return _sql.distribution(statistics.counts, [feature.name for feature in features])
