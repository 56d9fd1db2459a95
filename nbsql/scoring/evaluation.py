"""How well a scorer does on labelled rows. The metrics are computed in SQL."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from nbsql.data import Classes, Variable, read_label
from nbsql.errors import DataError, listing
from nbsql.planning.training_set import checked_weight
from nbsql.scoring.scores import Scoring
from nbsql.scoring.steps import as_ctes
from nbsql.sql import Session, Sql, Template, literal

_sql = Template("scoring/evaluation")
_judged = Template("scoring/judged")
_ranking = Template("scoring/ranking")


class ClassMetrics(NamedTuple):
    rows: float
    precision: float
    recall: float
    f1: float


class CalibrationBin(NamedTuple):
    """Rows whose predicted class had a similar probability, and how often it was right."""

    rows: float
    probability: float
    accuracy: float


@dataclass(frozen=True)
class Evaluation:
    """Metrics as scikit-learn defines them. An undetermined row counts as wrong in `accuracy`."""

    rows: float
    accuracy: float
    baseline: float
    """The accuracy of always answering with the largest training class."""
    balanced_accuracy: float
    macro_f1: float
    log_loss: float
    brier_score: float
    roc_auc: float | None
    """With more than two classes, the mean of each class's against the rest."""
    calibration_error: float
    coverage: float
    """The share of rows that were decided."""
    decided_accuracy: float | None

    per_class: dict[Any, ClassMetrics] = field(repr=False)
    confusion: dict[Any, Counter[Any]] = field(repr=False)
    """`confusion[actual][predicted]`. Undetermined rows are under None."""
    calibration: list[CalibrationBin] = field(repr=False)
    average_precision: float | None
    """Of the class `positive`; or where there is none, the mean of each class's."""
    positive: Any = field(default=None, repr=False)
    """The class that was named, or else the rarer of two."""

    @property
    def metrics(self) -> dict[str, float | None]:
        """The single numbers, by name."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}


def positive_index(classes: Classes, positive: Any) -> int | None:
    """The class index of that label; or by default, of the rarer of two classes."""
    if positive is not None:
        return classes.index(positive, "positive") + 1
    return 3 - _largest(classes) if len(classes) == 2 else None


def _largest(classes: Classes) -> int:
    return classes.sizes.index(max(classes.sizes)) + 1


def weight_of(scoring: Scoring, column: str | None) -> Sql | None:
    source = scoring.rows.source
    return checked_weight(source, column) if column and source else None


def judged(
    scoring: Scoring,
    weight: Sql | None = None,
    key: str | None = None,
    *,
    unlabelled: bool = False,
    stored: bool = False,
) -> Sql:
    """CTEs that end in `nb__judged`: each labelled row's label, weight and probabilities.

    key: a working column to keep. `nb__row` numbers the rows.
    unlabelled: keep the rows without a label too.
    stored: for a query that reads them twice.
    """
    classes = scoring.scorer.classes
    label = read_label(classes.target, *scoring.rows.cell(classes.target, "target"), classes.texts)
    extra = [Variable("actual", label), Variable("counts_as", weight or literal(1))]
    scoring = replace(scoring, extra=extra)
    numbered = key == "nb__row"
    chain = as_ctes(scoring.rows, scoring.steps(), from_one=True) if numbered else scoring.chain()
    stored |= chain.numbered  # Inlined, several joins take seconds to plan.
    return _judged.judged(chain, classes, scoring.decision, stored, key, unlabelled)


def evaluation_query(
    scoring: Scoring, weight: Sql | None = None, roc_auc: bool = True, curve: Sql | None = None
) -> Sql:
    """One row of metrics. Rows without a label are skipped.

    roc_auc: measure that and average precision, which sorts the rows.
    curve: a macro's option that asks for the curve in place of the metrics.
    """
    classes, rows = scoring.scorer.classes, judged(scoring, weight, stored=roc_auc)
    default = literal(positive_index(classes, None))
    positive = _ranking.positive_index(classes, scoring.decision.positive, default)
    predicted, last = _sql.predicted(classes), classes.in_label_order[-1]
    metrics = _sql.metrics(
        predicted, len(classes), last, _largest(classes), roc_auc, positive, bool(weight)
    )
    if curve:
        return _sql.metrics_or_curve(rows, metrics, positive, curve)
    return _sql.evaluate(rows, metrics)


def evaluate(session: Session, scoring: Scoring, weight: Sql | None, positive: Any) -> Evaluation:
    """Refuses rows whose labels are all spelt otherwise than the model's."""
    classes = scoring.scorer.classes
    index = positive_index(classes, positive)
    if index:
        decision = scoring.decision._replace(positive=literal(classes.texts[index - 1]))
        scoring = replace(scoring, decision=decision)
    found = run_evaluation(session, evaluation_query(scoring, weight))
    if not set(found.confusion) & set(classes.labels):
        raise DataError(
            f"None of the labels in {classes.target.name!r} is a class of the model: it has "
            f"{listing(found.confusion)}, and the model {listing(classes.sorted_labels)}."
        )
    return replace(found, positive=classes.labels[index - 1] if index else None)


def run_evaluation(session: Session, query: Sql) -> Evaluation:
    """Fetch the row that `evaluation_query` gives."""
    *metrics, per_class, cells, calibration, average_precision = session.rows(query)[0]
    if not metrics[0]:
        raise DataError("There are no rows with a label to evaluate on.")
    confusion: dict[Any, Counter[Any]] = defaultdict(Counter)
    for cell in cells:
        confusion[cell["actual"]][cell["predicted"]] = plain_count(cell["rows"])
    tables: tuple[Any, ...] = (
        {each.pop("class"): ClassMetrics(**each) for each in per_class},
        dict(confusion),
        [CalibrationBin(**each) for each in calibration],
    )
    return Evaluation(*[plain_count(metrics[0]), *metrics[1:], *tables, average_precision])


def plain_count(rows: float) -> Any:
    """Whole unless weights made it otherwise."""
    return int(rows) if rows == int(rows) else rows
