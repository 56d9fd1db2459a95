"""Continuous numbers: a bell curve per class."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbsql.data import Cast, Statistics
from nbsql.kinds.base import NUMBERS, Feature, Kind, Smoother, check_spread
from nbsql.kinds.parts import Inline, Part, Product
from nbsql.kinds.tallies import Moments, Tally
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/gaussian")
_numbers = Template("kinds/numbers")

VARIANCE_FLOOR = 1e-9
"""No class's variance is less than this share of the feature's own."""

# Expanding (x - mean)^2 around the feature's centre lets the classes share x and x^2. That
# multiplies rounding errors by (spread of the feature / spread of the class)^2, up to this.
_MOST_MAGNIFICATION = 1e4


@dataclass(frozen=True)
class Gaussian(Kind):
    """A mean and a variance per class. `pooled` gives every class the same variance."""

    name = "gaussian"
    families = NUMBERS | {"time"}

    pooled: bool = False

    def readings(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(columns[0], "number")]

    def tallies(self, feature: Feature) -> list[Tally]:
        return [Moments(feature.name, feature.value)]

    @classmethod
    def parts(cls, features: Sequence["Feature[Gaussian]"], smoother: Smoother) -> Iterator[Part]:
        query = _sql.smooth(
            smoother.statistics.moments,
            smoother.classes.places,
            [feature.name for feature in features if feature.kind.pooled],
            smoother.options.variance == "sample",
            VARIANCE_FLOOR,
        )
        curves = {name: rest for name, *rest in smoother.session.rows(query)}
        for feature in features:
            products = _products(feature, smoother, *curves.get(feature.name, (0, 0, [], [])))
            yield Inline(feature.name, feature.columns, products=products)

    @classmethod
    def distribution(cls, features: Sequence[Feature], statistics: Statistics) -> Sql:
        dated = [feature.name for feature in features if feature.columns[0].family == "time"]
        return _sql.distribution(statistics.moments, dated, VARIANCE_FLOOR)


def _products(
    feature: Feature,
    smoother: Smoother,
    centre: float,
    spread: float,
    offsets: list[float],
    variances: list[float],
) -> list[Product]:
    """log N(x; mean, variance) as weights on 1, x and x^2, with x measured from the centre."""
    if not spread:  # The same value throughout says nothing about the class.
        return []
    check_spread(feature, math.sqrt(spread))
    x = smoother.code(feature.name, _sql.centred(feature.value, centre))
    present = smoother.code(feature.name, _numbers.present(feature.value))
    constant = [-0.5 * math.log(2 * math.pi * variance) for variance in variances]
    linear, square = [0.0] * len(offsets), [0.0] * len(offsets)
    products = [
        Product(present, constant, feature.value),
        Product(x, linear),
        Product(_sql.square(x), square),
    ]
    for index, (offset, variance) in enumerate(zip(offsets, variances, strict=True)):
        if offset**2 + spread <= _MOST_MAGNIFICATION * variance:
            constant[index] -= 0.5 * offset**2 / variance
            linear[index], square[index] = offset / variance, -0.5 / variance
        else:
            alone = [-0.5 / variance * (other == index) for other in range(len(offsets))]
            products.append(Product(_sql.square_from(x, offset, present), alone))
    return products
