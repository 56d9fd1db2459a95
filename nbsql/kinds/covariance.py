"""Several numbers as one Gaussian, in which they vary together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING

from nbsql.checks import check_number
from nbsql.data import Cast, Statistics, Variable
from nbsql.errors import OptionError
from nbsql.kinds.aggregates import Amount
from nbsql.kinds.base import NUMBERS, Feature, Kind, Smoother
from nbsql.kinds.portable import Addends, Row, bounded, flushed, number
from nbsql.kinds.terms import ByClass, Covariances, Formula, Scope
from nbsql.limits import check_limit
from nbsql.sql import Column, Sql, Template
from nbsql.sql.fragments import matrix

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_sql = Template("kinds/covariance")

SQUASH = 3.0
"""A class that trails the best by g in log-density loses only SQUASH * ln(1 + g / SQUASH)."""


@dataclass(frozen=True)
class Covariance(Kind):
    """Each number is clipped to its low and high, then measured from its centre in its scale.

    A gap is counted as the centre, and adds nothing to a score. `unit` is the weight of one
    observation, by which shrinkage is measured.
    """

    name = "covariance"
    families = NUMBERS | {"time"}
    table = "covariances"
    is_interaction = True

    lows: Sequence[float]
    highs: Sequence[float]
    centres: Sequence[float]
    scales: Sequence[float]
    unit: float = 1.0

    def __post_init__(self) -> None:
        check_number("unit", self.unit, 1e-300)
        check_limit("columns with a covariance", len(self.lows))
        for name in ("lows", "highs", "centres", "scales"):
            numbers = (check_number(name, each, -math.inf) for each in getattr(self, name))
            self._set(**{name: tuple(numbers)})
        if not all(low <= mid <= high and scale > 0 for low, high, mid, scale in self._ranges):
            raise OptionError(
                "Each centre must lie from its low to its high, with a scale above 0."
            )

    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(column, "number") for column in columns]

    def aggregates(self, feature: Feature) -> list[Amount]:
        """Measured from the lows, sums and cross-products are never negative, like any count."""
        cells = zip(feature.casts, self._ranges, strict=True)
        above_low = [
            Variable(f"{feature.name}_{number}", _sql.above_low(cast.ref, *each))
            for number, (cast, each) in enumerate(cells)
        ]
        amounts = []
        for pair in _factors(len(above_low)):
            factors = tuple(above_low[number] for number in pair)
            name = _product_name(feature.columns, pair)
            amounts.append(Amount(name, _sql.product(factors), factors=factors))
        return amounts

    def stored_range(self, position: int) -> tuple[float, float]:
        return self.lows[position], self.highs[position]

    def smooth(self, feature: Feature, smoother: Smoother) -> Sql:
        import numpy as np

        columns, classes = feature.columns, smoother.classes
        query = _sql.sums(smoother.statistics.counts, classes.relation, feature.name)
        sums = {(value, index): n for value, index, n in smoother.session.rows(query)}
        products = np.zeros((len(classes), len(columns) + 1, len(columns) + 1))
        for pair in _factors(len(columns)):
            i, j = (-1, -1, *pair)[-2:]
            name = _product_name(columns, pair)
            by_class = [sums.get((name, index), 0.0) for index in range(1, len(classes) + 1)]
            products[:, i, j] = products[:, j, i] = by_class
        products /= self.unit
        n = np.maximum(products[:, -1, -1], 1e-300)
        means = products[:, -1, :-1] / n[:, None]
        scatters = products[:, :-1, :-1] - n[:, None, None] * means[:, :, None] * means[:, None, :]
        means += [(low - centre) / scale for low, _, centre, scale in self._ranges]
        matrices = shrunk_covariances(n, scatters)
        names = [column.name for column in columns]
        return _sql.rows(feature.name, names, means.tolist(), matrices.tolist())

    def score_terms(self, feature: Feature, table: Covariances, scope: Scope) -> list[Formula]:
        rows, each_column = _coefficients(table)
        cells = zip(feature.casts, self._ranges, strict=True)
        z = _sql.standardised([(cast.ref, *each) for cast, each in cells])
        z = scope.define("found", f"z_{feature.name}", z)
        pairs = zip(rows, each_column, strict=True)
        squares = matrix([[*own, [*[0.0] * len(own), constant]] for own, constant in pairs])
        densities = _sql.densities(z, scope.hold("routed", f"precisions_{feature.name}", squares))
        densities = scope.define("routed", f"densities_{feature.name}", densities)
        best = scope.define("looked_up", f"best_{feature.name}", _sql.best(densities))
        score = partial(_sql.squashed, densities, best, SQUASH)
        if not scope.by_column:
            return [Formula(score)]
        shares = _sql.shares(z, rows, each_column)
        shares = scope.define("combined", f"shares_{feature.name}", shares)
        return [Formula(score, partial(_sql.squashed_by_column, shares, densities, best, SQUASH))]

    def portable_terms(self, feature: Feature, table: Covariances, row: Row) -> list[Addends]:
        zs, name, xs = [], feature.name, list(map(row.cell, feature.casts))
        for column, x, (*ends, scale) in zip(feature.columns, xs, self._ranges, strict=True):
            x = row.define("derived", f"x_{column.name}", bounded(x, 1e-30 * scale, 1e308))
            z = _sql.z(x, *(flushed(each, 1e-30 * scale) for each in ends), number(scale))
            zs.append(row.define("found", f"z_{column.name}", _sql.filled(z)))
        present, densities = row.define("found", f"present_{name}", _sql.present(xs)), []
        for index, (rows, constant) in enumerate(zip(*_coefficients(table), strict=True), 1):
            halved = [
                [*(2 * each for each in own[:i]), own[i], own[-1]] for i, own in enumerate(rows)
            ]
            weights = [[flushed(each, 1e-100) for each in own] for own in halved]
            density = _sql.density(zs, weights, number(constant), present)
            densities.append(row.define("combined", f"density_{index}_{name}", density))
        best = row.define("compared", f"best_{name}", row.greatest(densities))
        return [Addends([_sql.trailing(best, each, SQUASH) for each in densities])]

    @classmethod
    def distribution(cls, features: Sequence[Feature], statistics: Statistics) -> Sql:
        return _sql.no_distribution(statistics.counts)

    def information(self, feature: Feature, table: Covariances, shares: ByClass) -> list[float]:
        """From how far shuffling a column moves the scores of rows drawn from the Gaussians."""
        import numpy as np

        means, matrices, priors = np.array(table.means), np.array(table.matrices), np.array(shares)
        random, rows = np.random.default_rng(0), min(max(1_000_000 // means.size, 50), 1_000)
        drawn = random.choice(len(priors), rows, p=priors)
        noise = random.normal(size=(rows, means.shape[1], 1))
        z = means[drawn] + (np.linalg.cholesky(matrices)[drawn] @ noise)[..., 0]
        # By class, row and column. Moving one column changes a log-density by a parabola.
        precisions, offsets = np.linalg.inv(matrices), z - means[:, None]
        slopes, moves = offsets @ precisions, random.permutation(z) - z
        log_dets = np.linalg.slogdet(precisions)[1][:, None, None]
        intact = (log_dets - (slopes * offsets).sum(2, keepdims=True)) / 2
        shuffled = intact - moves * (slopes + moves * np.einsum("cii->ci", precisions)[:, None] / 2)
        before, after = (SQUASH * np.log1p((x.max(0) - x) / SQUASH) for x in (intact, shuffled))
        changes = after - before - np.tensordot(priors, after - before, 1)
        # For weak evidence, the variance of that change is four times the information.
        return list(map(float, np.tensordot(priors, changes**2, 1).mean(0) / 4))

    @property
    def _ranges(self) -> list[tuple[float, float, float, float]]:
        return list(zip(self.lows, self.highs, self.centres, self.scales, strict=True))


def shrunk_covariances(
    n: "NDArray[np.float64]", scatters: "NDArray[np.float64]"
) -> "NDArray[np.float64]":
    """Each class's covariance of standardised numbers, drawn towards that of all classes."""
    import numpy as np

    rows, columns = n.sum(), scatters.shape[-1]
    pooled = scatters.sum(0) / rows
    pooled += np.diag((0.003 + 2 * columns / rows) * np.diag(pooled) + 1e-4)
    pseudo_rows = (2 * columns + 0.02 * n)[:, None, None]
    shrunk: NDArray[np.float64] = (scatters + pseudo_rows * pooled) / (
        n[:, None, None] + pseudo_rows
    )
    return shrunk


def _coefficients(table: Covariances) -> tuple[list[list[list[float]]], list[float]]:
    """ln N(z) = the sum over columns of constant + z_i * (linear_i - (P z)_i / 2).

    By class: the rows of -P / 2, each followed by linear_i; and the constant.
    """
    import numpy as np

    means, precisions = np.array(table.means), np.linalg.inv(np.array(table.matrices))
    linear = np.einsum("cij,cj->ci", precisions, means)
    constants = (np.linalg.slogdet(precisions)[1] - (linear * means).sum(1)) / 2
    rows = np.concatenate([-precisions / 2, linear[:, :, None]], axis=2)
    return rows.tolist(), (constants / means.shape[1]).tolist()


def _factors(columns: int) -> Iterator[tuple[int, ...]]:
    """No column, for the rows; then each one; then each pair."""
    for size in range(3):
        yield from combinations_with_replacement(range(columns), size)


def _product_name(columns: Sequence[Column], factors: Sequence[int]) -> str:
    return " × ".join(f"{i + 1}:{columns[i].name}" for i in factors) or "rows"
