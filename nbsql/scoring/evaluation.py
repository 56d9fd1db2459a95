"""How well a scorer does on labelled rows. The metrics are computed in SQL."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from nbsql.data import Classes, Variable, read_label
from nbsql.errors import DataError, listing
from nbsql.scoring.scores import Scoring
from nbsql.scoring.steps import Chain
from nbsql.sql import Session, Sql, Template, literal

_sql = Template("scoring/evaluation")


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

    @property
    def metrics(self) -> dict[str, float | None]:
        """The single numbers, by name."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}


def labelled_chain(scoring: Scoring, weight: Sql | None = None) -> Chain:
    """The scored rows, with their label in `nb__actual` and their weight in `nb__counts_as`."""
    classes = scoring.scorer.classes
    label = read_label(classes.target, *scoring.rows.cell(classes.target, "target"), classes.texts)
    extra = [Variable("actual", label), Variable("counts_as", weight or literal(1))]
    return replace(scoring, extra=extra).chain()


def evaluation_query(scoring: Scoring, weight: Sql | None = None, roc_auc: bool = True) -> Sql:
    """One row of metrics. Rows without a label are skipped."""
    classes, decision, chain = (
        scoring.scorer.classes,
        scoring.decision,
        labelled_chain(scoring, weight),
    )
    largest = classes.sizes.index(max(classes.sizes)) + 1
    # The ROC area reads the scored rows again; and inlined, several joins take seconds to plan.
    return _sql.evaluate(chain, classes, decision, largest, roc_auc, roc_auc or chain.numbered)


def check_labels_known(found: Evaluation, classes: Classes) -> None:
    """Refuse a holdout whose labels are all spelt otherwise than the model's."""
    if not set(found.confusion) & set(classes.labels):
        raise DataError(
            f"None of the labels in {classes.target.name!r} is a class of the model: it has "
            f"{listing(found.confusion)}, and the model {listing(classes.sorted_labels)}."
        )


def run_evaluation(session: Session, query: Sql) -> Evaluation:
    """Fetch the row that `evaluation_query` gives."""
    *metrics, per_class, cells, calibration = session.rows(query)[0]
    if not metrics[0]:
        raise DataError("There are no rows with a label to evaluate on.")
    confusion: dict[Any, Counter[Any]] = defaultdict(Counter)
    for cell in cells:
        confusion[cell["actual"]][cell["predicted"]] = _plain(cell["rows"])
    tables: tuple[Any, ...] = (
        {each.pop("class"): ClassMetrics(**each) for each in per_class},
        dict(confusion),
        [CalibrationBin(**each) for each in calibration],
    )
    return Evaluation(*[_plain(metrics[0]), *metrics[1:], *tables])


def _plain(rows: float) -> Any:
    """Whole unless weights made it otherwise."""
    return int(rows) if rows == int(rows) else rows
