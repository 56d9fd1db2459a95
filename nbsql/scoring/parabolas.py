"""A Gaussian's log-density as a parabola, so that the classes can share x and its square."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Measurement
from nbsql.kinds.terms import ByClass, Gaussians

# Expanding (x - mean)^2 around the feature's centre multiplies rounding errors by
# (spread of the feature / spread of the class)^2, up to this.
_MOST_MAGNIFICATION = 1e4


class Parabola(NamedTuple):
    """weight * ln N(x; mean, variance), as weights on 1, x - centre, and the square of that."""

    name: str
    x: Measurement
    centre: float
    constant: ByClass
    linear: ByClass
    square: ByClass

    def leads(self) -> "Parabola":
        """Less that of the first class. If all classes have one variance, lines are left."""
        weights = ([each - own[0] for each in own] for own in (self.linear, self.square))
        return Parabola(self.name, self.x, self.centre, self.constant, *weights)


def as_parabola(feature: Feature, x: Measurement, table: Gaussians) -> Parabola | None:
    """None if that would lose too many digits."""
    centre, weight = min(table.means) / 2 + max(table.means) / 2, feature.weight
    offsets = [m - centre + rest for m, rest in zip(table.means, table.mean_rests, strict=True)]
    if max(offset * offset for offset in offsets) > _MOST_MAGNIFICATION * min(table.variances):
        return None
    pairs: Sequence[tuple[float, float]] = list(zip(offsets, table.variances, strict=True))
    return Parabola(
        feature.name,
        x,
        centre,
        [-weight * (math.log(2 * math.pi * v) + d * d / v) / 2 for d, v in pairs],
        [weight * d / v for d, v in pairs],
        [-weight / (2 * v) for _, v in pairs],
    )
