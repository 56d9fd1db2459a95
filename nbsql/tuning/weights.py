"""Feature weights and class intercepts that minimise held-out log loss.

SQL computes the loss and its gradient over the rows; SciPy only steps the parameters.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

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
_INTERCEPT_RIDGE = 1.0
_JOINT_BAR = 0.25


class Parameters(NamedTuple):
    weights: Vector
    intercepts: Vector

    def times(self, factor: float) -> "Parameters":
        return Parameters(self.weights * factor, self.intercepts * factor)

    def padded(self, candidates: int) -> "Parameters":
        """With no weight for the candidates that came later."""
        return Parameters(
            np.pad(self.weights, (0, candidates - len(self.weights))), self.intercepts
        )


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
        self.by_row = session.scratch("by_row", query)
        sizes = dict(session.rows(_sql.class_weights(self.by_row)))
        self._sizes = np.array([sizes.get(place, 0.0) for place in range(1, classes + 1)])
        self.rows = max(float(self._sizes.sum()), 1e-9)
        # The classes' shares among these rows, so that the intercepts hold under any priors.
        self.log_shares = np.log(np.maximum(self._sizes / self.rows, 1e-13))

    def minimise(self, start: Parameters | None = None, evaluations: int = 20) -> Parameters:
        """From `start`, in which candidates that it lacks have no weight."""
        features, classes = len(self._roles), len(self._sizes)
        spreads = np.array(self._session.value(_sql.spreads(self._contributions, classes)))
        # Steps of one size suit all parameters only if contributions are of one size.
        scale = np.concatenate([np.maximum(spreads, 1.0), np.ones(classes)])
        if start is None:
            first = np.concatenate([self._centres() / scale[:features], np.zeros(classes)])
        else:
            first = np.concatenate(start.padded(features))

        def penalised(scaled: Vector) -> tuple[float, Vector]:
            at = Parameters(*np.split(scaled / scale, [features]))
            loss, gradient = self.loss(at)
            penalty, push = self._penalty(at)
            return (loss + penalty) / self.rows, (gradient + push) / self.rows / scale

        result = minimize(
            penalised,
            first * scale,
            jac=True,
            method="L-BFGS-B",
            bounds=[(0, None)] * features + [(None, None)] * classes,
            options={"ftol": 1e-5, "maxcor": 20, "maxfun": evaluations},
        )
        # Rounded, so that the order in which threads added up makes no difference.
        return Parameters(*np.split(np.round(result.x / scale, 7), [features]))

    def scores(self, at: Parameters) -> Sql:
        """A relation of (row, place, fold, weight, evidence): scores without the prior."""
        return _sql.evidence(self.by_row, at.weights, at.intercepts)

    def residuals(self, at: Parameters) -> Sql:
        """A relation of (row, weight, loss, errors): each class's probability less the truth."""
        return _sql.residuals(self.scores(at), self.log_shares)

    def loss(self, at: Parameters) -> tuple[float, Vector]:
        """The summed log loss, and its gradient by weights and then intercepts."""
        query = _sql.loss_and_gradient(self.residuals(at), self._contributions, len(self._sizes))
        [(loss, *gradients)] = self._session.rows(query)
        return loss, np.concatenate(gradients)

    def _centres(self) -> Vector:
        """Where weights rest without evidence: columns share one vote, and a text has its own."""
        shared = sum(role in (Role.COLUMN, Role.TREND, Role.GIVEN) for role in self._roles)
        fixed = {Role.JOINT: 0.0, Role.TERMS: 1.0, Role.LOYAL_TERMS: 1.0}
        return np.array([fixed.get(role, 1 / max(shared, 1)) for role in self._roles])

    def _penalty(self, at: Parameters) -> tuple[float, Vector]:
        ridge = np.array([_RIDGE.get(role, _USUAL_RIDGE) for role in self._roles])
        bar = (
            np.array([role is Role.JOINT for role in self._roles])
            * _JOINT_BAR
            * math.sqrt(self.rows)
        )
        away = at.weights - self._centres()
        penalty: Any = ridge @ away**2 / 2 + bar @ at.weights
        penalty += _INTERCEPT_RIDGE * at.intercepts @ at.intercepts / 2
        return penalty, np.concatenate([ridge * away + bar, _INTERCEPT_RIDGE * at.intercepts])
