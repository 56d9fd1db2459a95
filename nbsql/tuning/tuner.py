"""The steps of tuning, in order."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from nbsql.data import WeightedRows
from nbsql.kinds import Feature
from nbsql.planning import Plan
from nbsql.sql import Sql, Template
from nbsql.tuning.calibration import FreshRows, accuracy, best_temperature, refitted_scores
from nbsql.tuning.candidates import Candidate, Nominator, Role
from nbsql.tuning.held_out import HeldOut
from nbsql.tuning.joints import MOST_PAIRS, JointSearch
from nbsql.tuning.sample import FOLDS, Sample, draw_sample
from nbsql.tuning.weights import Objective, Vector, padded

_sql = Template("tuning/held_out")
_log = logging.getLogger("nbsql")

# The loss reads rows x classes x candidates numbers at each step.
_MOST_LOSS_CELLS = 1_200_000
_LEAST_LOSS_ROWS = 200
_MOST_TEXT_LOSS_ROWS = 4_000

_RANDOM_JOINTS = 48
_LEAST_ROWS_FOR_TWICE_AS_MANY = 2_000
_MOST_CLASSES_FOR_JOINTS = 128

_AMPLE_ROWS_PER_WEIGHT = 25
_MOST_CELLS_TO_REFIT = 600_000

# On a large table joints cost real time, so together they must cut the loss by this share.
_LEAST_GAIN_FROM_JOINTS = 0.005


class Fit(NamedTuple):
    candidates: list[Candidate]
    contributions: Sql
    objective: Objective
    weights: Vector


def tune(
    examples: WeightedRows,
    classes_table: Sql,
    plan: Plan,
    open_names: Collection[str],
    textbook: bool,
) -> Plan:
    """The classic plan, with better features for its open columns, and a weight for each.

    `textbook` keeps the textbook's smoothing, because the user has set its `alpha`.
    """
    if not plan.features:
        return plan
    session = examples.session
    with session.scratch_scope():
        _log.info("Tuning on a sample")
        classes = plan.classes(session, classes_table)
        sample = draw_sample(examples, classes, plan)
        nominator = Nominator(sample, plan.features, textbook)
        singles = nominator.singles(plan.features, open_names)
        if not sample.judged:  # No class has a second row to test the first on.
            return replace(plan, features=_weighted(singles, [1.0] * len(singles)))
        joints = _joints_to_try(sample, singles)
        held_out = HeldOut(sample, plan, _loss_rows(sample, singles, joints))
        plain, fit = _search(nominator, held_out, singles, joints)
        weights, estimate = _settle(held_out, plain, fit)
    return replace(
        plan,
        features=_weighted(fit.candidates, weights.tolist()),
        estimated_accuracy=estimate,
    )


def _joints_to_try(sample: Sample, singles: Sequence[Candidate]) -> int:
    columns = sum(candidate.role is Role.COLUMN for candidate in singles)
    if columns < 2 or len(sample.classes) > _MOST_CLASSES_FOR_JOINTS:
        return 0
    return _RANDOM_JOINTS * (2 if sample.examples.size > _LEAST_ROWS_FOR_TWICE_AS_MANY else 1)


def _loss_rows(sample: Sample, singles: Sequence[Candidate], joints: int) -> int:
    cells_per_row = len(sample.classes) * (len(singles) + joints + MOST_PAIRS)
    rows = max(_MOST_LOSS_CELLS // cells_per_row, _LEAST_LOSS_ROWS)
    if any(candidate.role is Role.TERMS for candidate in singles):
        rows = min(rows, _MOST_TEXT_LOSS_ROWS)
    return min(rows, sample.judged)


def _search(
    nominator: Nominator, held_out: HeldOut, singles: list[Candidate], joints: int
) -> tuple[Vector | None, Fit]:
    """Weigh the single columns with random joints, then once more with the pairs still missed.

    For a large table, also gives the best weights without joints.
    """
    sample = held_out.sample

    def weigh(candidates: list[Candidate], table: Sql, start: Vector | None = None) -> Fit:
        _log.info("Weighing %d features", len(candidates))
        objective = Objective(sample, candidates, table, held_out.rows)
        return Fit(candidates, table, objective, objective.minimise(start))

    def extended(
        candidates: list[Candidate], table: Sql, extra: list[Candidate]
    ) -> tuple[list[Candidate], Sql]:
        more = _sql.both(table, held_out.contributions(extra, len(candidates))) if extra else table
        return candidates + extra, more

    contributions = held_out.contributions(singles)
    if not joints:
        return None, weigh(singles, contributions)
    plain = None if sample.is_whole else weigh(singles, contributions).weights
    search = JointSearch(nominator, held_out, singles, contributions)
    fit = weigh(*extended(singles, contributions, search.random_joints(joints)))
    if pairs := search.best_pairs(fit.objective.residuals(fit.weights)):
        fit = weigh(*extended(fit.candidates, fit.contributions, pairs), fit.weights)
    return plain, fit


def _settle(held_out: HeldOut, plain: Vector | None, fit: Fit) -> tuple[Vector, float]:
    """The final weights, and their accuracy.

    The more weights per row, the more they flatter themselves, and the more care is taken.
    """
    sample, rows, best = held_out.sample, held_out.rows, fit.weights
    counted = any(candidate.role is Role.COLUMN for candidate in fit.candidates)
    scarce = counted and rows < _AMPLE_ROWS_PER_WEIGHT * len(fit.candidates)
    affordable = rows * len(sample.classes) * len(fit.candidates) <= _MOST_CELLS_TO_REFIT
    if (scarce or plain is not None) and sample.judged >= rows + _LEAST_LOSS_ROWS:
        fresh = FreshRows(held_out, fit.candidates, best)
        if plain is not None and fresh.gain(plain, best) < _LEAST_GAIN_FROM_JOINTS:
            best = padded(plain, len(fit.candidates))
        scores = fresh.scores(best)
    elif scarce and affordable and rows >= 2 * FOLDS and not sample.is_frequency_table:
        scores = refitted_scores(held_out, fit.candidates, fit.contributions, best)
    else:
        return best, accuracy(sample, fit.objective.scores(best), 1.0)
    temperature = best_temperature(sample, scores, fit.objective.log_shares.tolist())
    return best * temperature, accuracy(sample, scores, temperature)


def _weighted(candidates: Sequence[Candidate], weights: Sequence[float]) -> tuple[Feature, ...]:
    """The candidates worth keeping. A text's two candidates are one feature, mixed by `purity`."""
    features: dict[str, Feature] = {}
    for candidate, weight in zip(candidates, weights, strict=True):
        feature = replace(candidate.feature, weight=weight)
        if candidate.role is Role.LOYAL_TERMS:
            both = weight + features[feature.name].weight
            feature = replace(feature, weight=both).with_settings(
                purity=weight / both if both else 0.5
            )
        features[feature.name] = feature
    essential = {candidate.feature.name for candidate in candidates if candidate.essential}
    return tuple(f for f in features.values() if f.weight or f.name in essential)
