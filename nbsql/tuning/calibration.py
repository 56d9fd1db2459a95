"""An honest look at the tuned model: its accuracy, and whether its confidence should be cooled."""

from collections.abc import Sequence

import numpy as np

from nbsql.sql import Sql, Template
from nbsql.tuning.candidates import Candidate, Role
from nbsql.tuning.held_out import HeldOut
from nbsql.tuning.sample import FOLDS, Sample
from nbsql.tuning.weights import Objective, Vector, padded

_sql = Template("tuning/calibration")

_TEMPERATURES = np.linspace(0.05, 1, 20)
_TEMPERATURE_RIDGE = 3.0
_EVALUATIONS_PER_FOLD = 10


def refitted_scores(
    held_out: HeldOut, candidates: Sequence[Candidate], contributions: Sql, tuned: Vector
) -> Sql:
    """Each row's evidence under counts and weights that both were made without its fold.

    On few rows, many weights fit the held-out contributions themselves too well.
    """
    sample = held_out.sample
    scores = []
    for fold in range(FOLDS):
        rest = held_out.without_fold(candidates, fold, contributions)
        objective = Objective(sample, candidates, rest, held_out.rows, without=fold)
        scores.append(objective.scores(objective.minimise(tuned, _EVALUATIONS_PER_FOLD)))
    return sample.session.scratch("refitted", _sql.own_folds(scores))


class FreshRows:
    """Other rows of the sample, which the weights were not fitted to."""

    def __init__(self, held_out: HeldOut, candidates: Sequence[Candidate], tuned: Vector) -> None:
        sample, rows = held_out.sample, held_out.rows
        others = HeldOut(sample.after(rows), held_out.plan, min(rows, sample.judged - rows))
        self._numbers = [
            n for n, each in enumerate(candidates) if tuned[n] or each.role is not Role.JOINT
        ]
        used = [candidates[number] for number in self._numbers]
        self._objective = Objective(others.sample, used, others.contributions(used), others.rows)
        self._candidates = len(candidates)

    def scores(self, weights: Vector) -> Sql:
        return self._objective.scores(self._narrowed(weights))

    def gain(self, before: Vector, after: Vector) -> float:
        """The share of the log loss that the second weights save."""
        old, new = (self._objective.loss(self._narrowed(each))[0] for each in (before, after))
        return 1 - new / old if old else 0.0

    def _narrowed(self, weights: Vector) -> Vector:
        return padded(weights, self._candidates)[self._numbers]


def best_temperature(sample: Sample, scores: Sql, log_shares: Sequence[float]) -> float:
    """The factor on all the evidence, at most 1, with the least log loss."""
    query = _sql.best_temperature(scores, log_shares, _TEMPERATURES, _TEMPERATURE_RIDGE)
    return float(sample.session.value(query))


def accuracy(sample: Sample, scores: Sql, temperature: float) -> float:
    """With the classes as common as they are among all the rows, not as in the sample."""
    log_priors = np.log(np.maximum(sample.classes.priors, 1e-300))
    query = _sql.accuracy(scores, log_priors, temperature, sample.classes.shares)
    return round(float(sample.session.value(query)), 6)
