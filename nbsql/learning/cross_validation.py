"""Cross-validation. Nothing that is learnt from labels is learnt from the held-out fold's."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean, stdev

from nbsql.checks import check_whole
from nbsql.counting import measure_idf
from nbsql.counting.counter import count_classes
from nbsql.counting.folds import Folds
from nbsql.data import Classes, Statistics, WeightedRows
from nbsql.errors import DataError
from nbsql.kinds.registry import as_kind
from nbsql.learning.fitting import count_rows, make_plan, with_unlabelled
from nbsql.learning.holdout import evaluate_held_out
from nbsql.limits import check_limit
from nbsql.planning import Census, FitOptions, Plan
from nbsql.planning.planner import Selection
from nbsql.scoring.evaluation import Evaluation
from nbsql.sql import Sql

_log = logging.getLogger("nbsql")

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


def check_folds(folds: int, seed: int) -> None:
    check_limit("folds", check_whole("folds", folds, 2))
    check_whole("seed", seed, 0)


def run_folds(
    census: Census, selection: Selection, options: FitOptions, folds: int, seed: int, roc_auc: bool
) -> CrossValidation:
    """Fit without each fold, and evaluate on it."""
    if census.labelled.size < folds:
        raise DataError(f"{census.labelled.size} labelled rows cannot make {folds} folds.")
    dealt = Folds(census.labelled, folds, seed)
    fits = _by_subtraction if _ignores_labels(options) else _by_refitting
    return evaluate_folds(dealt, fits(census, selection, options, dealt), roc_auc)


def with_estimate(examples: WeightedRows, plan: Plan, idf: Sql) -> Plan:
    """The plan with its accuracy on a few folds of a sample, if there are rows enough."""
    if examples.size < 2 * _ESTIMATE_FOLDS:
        return plan
    dealt = Folds(examples.sample(_ESTIMATE_ROWS), _ESTIMATE_FOLDS, seed=0)
    fits = ((fold, plan, rest) for fold, rest in dealt.statistics(plan.features, idf))
    return replace(plan, estimated_accuracy=evaluate_folds(dealt, fits).accuracy)


def evaluate_folds(
    dealt: Folds, fits: Iterator[tuple[int, Plan, Statistics]], roc_auc: bool = False
) -> CrossValidation:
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
    census: Census, selection: Selection, options: FitOptions, dealt: Folds
) -> Iterator[tuple[int, Plan, Statistics]]:
    plan = make_plan(census.labelled, census.classes, selection, options)
    idf = measure_idf(census.labelled, plan.features)
    for fold, statistics in dealt.statistics(plan.features, idf):
        yield fold, plan, statistics


def _by_refitting(
    census: Census, selection: Selection, options: FitOptions, dealt: Folds
) -> Iterator[tuple[int, Plan, Statistics]]:
    session = census.labelled.session
    for fold in dealt.numbers:
        with session.scratch_scope():
            training = dealt.training(fold)
            rest = replace(census, labelled=training, classes=count_classes(training))
            # Given priors are checked against all the classes, which a fold may not have.
            plan = make_plan(
                training, rest.classes, selection, replace(options, priors="empirical")
            )
            priors = Classes.read(session, census.classes, plan.target).named_priors(options.priors)
            plan = replace(plan, priors=priors)
            yield fold, plan, with_unlabelled(rest, plan, count_rows(rest, plan))
