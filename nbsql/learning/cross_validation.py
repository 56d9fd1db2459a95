"""Cross-validation. Nothing that is learnt from labels is learnt from the held-out fold's."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean, stdev
from typing import Any

from nbsql.checks import check_whole
from nbsql.counting import count, measure_idf
from nbsql.counting.counter import count_classes
from nbsql.counting.folds import Folds
from nbsql.data import Classes, Statistics, WeightedRows
from nbsql.errors import DataError
from nbsql.kinds.registry import as_kind
from nbsql.learning.em import CHECK_ROWS, expect, run_rounds
from nbsql.learning.holdout import evaluate_held_out, held_out_scoring, split
from nbsql.learning.planning import chosen_group, make_plan, select_rows
from nbsql.learning.rows import TrainingRows
from nbsql.limits import check_limit
from nbsql.planning import FitOptions, Plan, TrainingSet
from nbsql.planning.planner import Selection
from nbsql.scoring.evaluation import Evaluation, evaluate
from nbsql.sql import Session, Sql

_log = logging.getLogger("nbsql")

Fits = Iterator[tuple[int, Plan, Statistics]]
"""Each fold, and the model made without it. That lasts only until the next one is taken."""

_ESTIMATE_ROWS = 20_000
_ESTIMATE_FOLDS = 3

_SUMMARISED = (
    "accuracy",
    "baseline",
    "balanced_accuracy",
    "macro_f1",
    "log_loss",
    "brier_score",
    "roc_auc",
    "calibration_error",
)


@dataclass(frozen=True)
class CrossValidation:
    """Each fold's metrics, and their mean and standard deviation by name."""

    mean: dict[str, float]
    std: dict[str, float]
    folds: list[Evaluation]

    @property
    def accuracy(self) -> float:
        return self.mean["accuracy"]

    @property
    def log_loss(self) -> float:
        return self.mean["log_loss"]

    def __repr__(self) -> str:
        figures = (f"{name}={self.mean[name]:.4f}±{self.std[name]:.4f}" for name in self.mean)
        return f"CrossValidation(folds={len(self.folds)}, {', '.join(figures)})"


def run_folds(
    session: Session, rows: TrainingRows, options: FitOptions, folds: int, seed: int, roc_auc: bool
) -> CrossValidation:
    """Fit without each fold, and evaluate on it."""
    return evaluate_folds(*fit_folds(session, rows, options, folds, seed), roc_auc)


def fit_folds(
    session: Session, rows: TrainingRows, options: FitOptions, folds: int, seed: int
) -> tuple[Folds, Fits]:
    check_limit("folds", check_whole("folds", folds, 2))
    check_whole("seed", seed, 0)
    selection = select_rows(session, rows, options)
    training, _ = rows.for_planning(options)
    if training.labelled.size < folds:
        raise DataError(f"{training.labelled.size} labelled rows cannot make {folds} folds.")
    group = chosen_group(training, selection, options)
    dealt = Folds(training.labelled, folds, seed, group, options.time)
    dealt.check_none_empty()
    fits = _by_subtraction if _ignores_labels(options) else _by_refitting
    return dealt, fits(training, selection, options, dealt)


def run_holdout(
    session: Session, rows: TrainingRows, options: FitOptions, share: float, positive: Any = None
) -> Evaluation:
    """Fit without that share of the rows, and evaluate on it."""
    selection = select_rows(session, rows, options)
    training, _ = rows.for_planning(options)
    group = chosen_group(training, selection, options)
    kept, held_out = split(training.labelled, share, group, options.time)
    plan, statistics = _refit(training, selection, options, kept)
    _log.info("Evaluating on the rows held out")
    return evaluate(session, *held_out_scoring(held_out, plan, statistics), positive)


def with_estimate(rows: TrainingRows, plan: Plan, idf: Sql) -> Plan:
    """The plan with its accuracy on a few folds of a sample, if there are rows enough."""
    sample = rows.sample(_ESTIMATE_ROWS)
    dealt = Folds(sample, _ESTIMATE_FOLDS, 0, plan.group, plan.time)
    if sample.size < 2 * _ESTIMATE_FOLDS or dealt.has_an_empty_fold():
        return plan
    fits = ((fold, plan, rest) for fold, rest in dealt.statistics(plan.features, idf))
    return replace(plan, estimated_accuracy=evaluate_folds(dealt, fits).accuracy)


def evaluate_folds(dealt: Folds, fits: Fits, roc_auc: bool = False) -> CrossValidation:
    """Score each fold by the plan and statistics made without it."""
    evaluations = []
    for fold, plan, statistics in fits:
        _log.info("Evaluating fold %d of %d", fold + 1, len(dealt.numbers))
        evaluations.append(evaluate_held_out(dealt.held_out(fold), plan, statistics, roc_auc))
    columns = {
        name: values
        for name in _SUMMARISED
        if None not in (values := [getattr(each, name) for each in evaluations])
    }
    means = {name: fmean(values) for name, values in columns.items()}
    return CrossValidation(means, {name: stdev(v) for name, v in columns.items()}, evaluations)


def _ignores_labels(options: FitOptions) -> bool:
    """Whether one plan, made from all the rows, can serve every fold."""
    learning = any(as_kind(kind).learns_from_labels for kind in options.kinds.values())
    return options.method == "classic" and not options.semi_supervised and not learning


def _by_subtraction(
    training: TrainingSet, selection: Selection, options: FitOptions, dealt: Folds
) -> Fits:
    plan = make_plan(training, selection, options)
    idf = measure_idf(training.labelled, plan.features)
    for fold, statistics in dealt.statistics(plan.features, idf):
        yield fold, plan, statistics


def _by_refitting(
    training: TrainingSet, selection: Selection, options: FitOptions, dealt: Folds
) -> Fits:
    for fold in dealt.numbers:
        with training.labelled.session.scratch_scope():
            yield fold, *_refit(training, selection, options, dealt.training(fold))


def _refit(
    training: TrainingSet, selection: Selection, options: FitOptions, rows: WeightedRows
) -> tuple[Plan, Statistics]:
    """From some of the labelled rows alone."""
    # Given priors are checked against all the classes, which these rows may not have.
    classes = Classes.read(rows.session, training.classes, selection.target)
    rest = replace(training, labelled=rows, classes=count_classes(rows))
    plan = make_plan(rest, selection, replace(options, priors="empirical"))
    plan = replace(plan, priors=classes.named_priors(options.priors))
    statistics = count(rows, plan.features, measure_idf(rows, plan.features), rest.classes)
    if (em := plan.semi_supervision) and rest.unlabelled.size:
        guess = partial(expect, rest, statistics.idf, em.weight)
        statistics = run_rounds(rows.sample(CHECK_ROWS), plan, em.max_rounds, statistics, guess)
    return plan, statistics
