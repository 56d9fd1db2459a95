"""Feature weights that minimise held-out log loss.

SQL computes the loss and its gradient over the rows; SciPy only steps the weights.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from nbsql.sql import Sql, Template
from nbsql.tuning.candidates import Candidate, Role
from nbsql.tuning.sample import Sample

_sql = Template("tuning/weights")

Vector = NDArray[np.float64]

# Penalties, against the loss summed over independent rows. A joint is one of many tried at
# random, so it must also clear a bar that grows as the noise in that sum does.
_RIDGE = {Role.JOINT: 30.0, Role.TERMS: 1.0, Role.LOYAL_TERMS: 1.0}
_USUAL_RIDGE = 3.0
_JOINT_BAR = 0.25


def padded(weights: Vector, candidates: int) -> Vector:
    """With no weight for the candidates that came later."""
    return np.pad(weights, (0, candidates - len(weights)))


class Objective:
    """The loss over the first `rows` of the sample, but for those of the fold `without`."""

    def __init__(
        self,
        sample: Sample,
        candidates: Sequence[Candidate],
        contributions: Sql,
        rows: int,
        without: int | None = None,
    ) -> None:
        session, classes = sample.session, len(sample.classes)
        self._session, self._contributions = session, contributions
        self._roles = [candidate.role for candidate in candidates]
        query = _sql.by_row(sample, contributions, len(candidates), rows, without)
        self._by_row = session.scratch("by_row", query)
        sizes = dict(session.rows(_sql.class_weights(self._by_row)))
        totals = np.array([sizes.get(place, 0.0) for place in range(1, classes + 1)])
        self._rows = max(float(totals.sum()), 1e-9)
        # The classes' shares among these rows, so that the weights hold under any priors.
        self.log_shares = np.log(np.maximum(totals / self._rows, 1e-13))

    def minimise(self, start: Vector | None = None, evaluations: int = 20) -> Vector:
        """The best weights, searching from `start` if that is given."""
        spreads = self._session.value(_sql.spreads(self._contributions, len(self.log_shares)))
        # Steps of one size suit all weights only if contributions are of one size.
        scale = np.maximum(spreads, 1.0)

        def penalised(scaled: Vector) -> tuple[float, Vector]:
            weights = scaled / scale
            loss, gradient = self.loss(weights)
            penalty, push = self._penalty(weights)
            return (loss + penalty) / self._rows, (gradient + push) / self._rows / scale

        result = minimize(
            penalised,
            self._centres() if start is None else padded(start, len(scale)) * scale,
            jac=True,
            method="L-BFGS-B",
            bounds=[(0, None)] * len(scale),
            options={"ftol": 1e-5, "maxcor": 20, "maxfun": evaluations},
        )
        # Rounded, so that the order in which threads added up makes no difference.
        best: Vector = np.round(result.x / scale, 7)
        return best

    def scores(self, weights: Vector) -> Sql:
        """A relation of (row, place, fold, weight, evidence): scores without the prior."""
        return _sql.evidence(self._by_row, weights)

    def residuals(self, weights: Vector) -> Sql:
        """A relation of (row, weight, loss, errors): each class's probability less the truth."""
        return _sql.residuals(self.scores(weights), self.log_shares)

    def loss(self, weights: Vector) -> tuple[float, Vector]:
        """The summed log loss, and its gradient."""
        query = _sql.loss_and_gradient(self.residuals(weights), self._contributions)
        [(loss, gradient)] = self._session.rows(query)
        return loss, np.array(gradient)

    def _centres(self) -> Vector:
        """Where weights rest without evidence: columns share one vote, and a text has its own."""
        shared = sum(role in (Role.COLUMN, Role.TREND, Role.GIVEN) for role in self._roles)
        fixed = {Role.JOINT: 0.0, Role.TERMS: 1.0, Role.LOYAL_TERMS: 1.0}
        return np.array([fixed.get(role, 1 / max(shared, 1)) for role in self._roles])

    def _penalty(self, weights: Vector) -> tuple[float, Vector]:
        ridge = np.array([_RIDGE.get(role, _USUAL_RIDGE) for role in self._roles])
        is_joint = np.array([role is Role.JOINT for role in self._roles])
        bar = is_joint * _JOINT_BAR * math.sqrt(self._rows)
        away = weights - self._centres()
        return float(ridge @ away**2 / 2 + bar @ weights), ridge * away + bar
