"""Counts of events: a rate per class."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbsql.data import Cast, Statistics
from nbsql.kinds.base import NUMBERS, Feature, Kind, Smoother
from nbsql.kinds.likelihood import log_of_zero
from nbsql.kinds.parts import Inline, Part, Product
from nbsql.kinds.tallies import Tally, Total
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/poisson")
_numbers = Template("kinds/numbers")


@dataclass(frozen=True)
class Poisson(Kind):
    """The rate is (events + alpha) / rows, as in R's naivebayes."""

    name = "poisson"
    families = NUMBERS

    def readings(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(columns[0], "count")]

    def tallies(self, feature: Feature) -> list[Tally]:
        return [
            Total(feature.name, "events", feature.value),
            Total(feature.name, "rows", _numbers.present(feature.value)),
        ]

    @classmethod
    def parts(cls, features: Sequence[Feature], smoother: Smoother) -> Iterator[Part]:
        options, names = smoother.options, [feature.name for feature in features]
        query = _sql.smooth(smoother.statistics.counts, smoother.classes.places, names, options)
        rates_by_feature = dict(smoother.session.rows(query))
        for feature in features:
            if not (rates := rates_by_feature.get(feature.name)):
                continue
            x = smoother.code(feature.name, _numbers.or_zero(feature.value))
            present = smoother.code(feature.name, _numbers.present(feature.value))
            products = [
                Product(x, [math.log(rate) if rate else log_of_zero(options) for rate in rates]),
                Product(present, [-rate for rate in rates], feature.value),
                Product(_sql.log_factorial(x), [-1.0] * len(rates)),
            ]
            yield Inline(feature.name, feature.columns, products=products)

    @classmethod
    def distribution(cls, features: Sequence[Feature], statistics: Statistics) -> Sql:
        return _sql.distribution(statistics.counts, [feature.name for feature in features])
