"""Metrics, figures for each class, and the confusion matrix."""

from collections.abc import Iterator, Sequence
from typing import Any

from nbsql.cli.results import Report
from nbsql.cli.views import layout
from nbsql.cli.views.layout import facts, left_off, page, section, table
from nbsql.learning.comparison import Comparison, Difference
from nbsql.learning.cross_validation import CrossValidation
from nbsql.scoring.curve import Cutoff
from nbsql.scoring.evaluation import Evaluation
from nbsql.wording import count, counted, decimal, percent, spelt

_NAMES = {"macro_f1": "Macro F1", "roc_auc": "ROC AUC", "brier_score": "Brier score"}
_SHARES = ("accuracy", "baseline", "balanced_accuracy", "coverage", "decided_accuracy")
_MOST_IN_MATRIX = 10
_MOST_MISTAKES = 15
_UNDETERMINED = "(undetermined)"


def evaluation_report(result: Evaluation, may_abstain: bool = False, rows: str = "row") -> Report:
    def text() -> str:
        return page(_metrics(result, may_abstain, rows), _per_class(result), _confusion(result))

    document = {
        **result.metrics,
        "per_class": [{"class": k, **each._asdict()} for k, each in result.per_class.items()],
        "confusion": [
            {"actual": actual, "predicted": predicted, "rows": rows}
            for actual, predicted, rows in _cells(result)
        ],
        "calibration": result.calibration,
    }
    return Report(text, document, ("metric", "value", "class", "predicted"), _records(result))


def folds_report(result: CrossValidation) -> Report:
    def text() -> str:
        rows = [
            (_name(metric), _value(metric, mean), f"± {_value(metric, result.std[metric])}")
            for metric, mean in result.mean.items()
        ]
        size = counted(sum(fold.rows for fold in result.folds), "row")
        heading = f"{len(result.folds)} folds of {size}"
        return section(heading, table(("metric", "mean", "sd"), rows, "<>"))

    document = {"mean": result.mean, "std": result.std, "folds": [f.metrics for f in result.folds]}
    records = [(metric, mean, result.std[metric]) for metric, mean in result.mean.items()]
    return Report(text, document, ("metric", "mean", "std"), records)


def comparison_report(result: Comparison) -> Report:
    metrics = {name: each.metrics for name, each in result.evaluations.items()}
    first, *_ = metrics

    def text() -> str:
        figures = [
            (_name(metric), *(_value(metric, each[metric]) for each in metrics.values()))
            for metric, value in metrics[first].items()
            if metric not in ("rows", "coverage", "decided_accuracy") and value is not None
        ]
        tests = [
            (each.model, _name(each.metric), _change(each), _p_value(each), each.verdict)
            for each in result.differences
        ]
        heading = f"Metrics on {counted(result.evaluations[first].rows, 'row')}"
        return page(
            section(heading, table(("metric", *metrics), figures, "<>")),
            section(
                f"Against {first}",
                table(("model", "metric", "difference", "p", "verdict"), tests, "<<>><"),
                aside="paired by row",
            ),
        )

    tested = {(each.model, each.metric): each[2:] for each in result.differences}
    records = [
        (name, metric, value, *tested.get((name, metric), (None, None, None)))
        for name, own in metrics.items()
        for metric, value in own.items()
    ]
    header = ("model", "metric", "value", *Difference._fields[2:])
    return Report(text, {"metrics": metrics, "differences": result.differences}, header, records)


def cutoffs_text(cutoffs: Sequence[Cutoff]) -> str:
    """Thresholds are given in full, since a rounded one would flag other rows."""
    rows = [
        (str(threshold), count(flagged), *map(percent, rates), decimal(lift))
        for _, threshold, flagged, *rates, lift in cutoffs
    ]
    header = ("threshold", "flagged", "precision", "recall", "false positive rate", "lift")
    return section(f"Flagging {spelt(cutoffs[0].positive)}", table(header, rows, "<>", whole=True))


def _change(found: Difference) -> str:
    return "+" * (found.difference > 0) + _value(found.metric, found.difference)


def _p_value(found: Difference) -> str:
    return "<0.001" if found.p_value < 0.001 else decimal(found.p_value)


def _name(metric: str) -> str:
    return _NAMES.get(metric, metric.replace("_", " ").capitalize())


def _value(metric: str, value: float | None) -> str:
    return percent(value) if metric in _SHARES else decimal(value)


def _metrics(result: Evaluation, may_abstain: bool, rows: str) -> str:
    hidden = {"rows", "baseline"}
    if not may_abstain and result.coverage == 1:
        hidden |= {"coverage", "decided_accuracy"}
    notes = {
        "accuracy": f"baseline {percent(result.baseline)}, by always answering the largest class",
        "average_precision": _chance(result),
        "coverage": "the rest are undetermined, and count as wrong above",
    }
    lines = [
        (_name(metric), f"{_value(metric, value)}  {notes.get(metric, '')}")
        for metric, value in result.metrics.items()
        if metric not in hidden and value is not None
    ]
    return section(f"Metrics on {counted(result.rows, rows)}", facts(lines))


def _chance(result: Evaluation) -> str:
    if result.positive not in result.per_class:
        return "the mean over classes"
    share = result.per_class[result.positive].rows / result.rows
    return f"of {spelt(result.positive)}; chance gives {decimal(share)}"


def _per_class(result: Evaluation) -> str:
    classes = list(result.per_class.items())
    if len(classes) > layout.MOST_CLASSES:
        classes = sorted(classes, key=lambda item: item[1].f1)[: layout.MOST_CLASSES]
    rows = [(spelt(label), count(size), *figures) for label, (size, *figures) in classes]
    return section(
        "Classes",
        table(("class", "rows", "precision", "recall", "F1"), rows, "<>"),
        left_off(
            len(result.per_class), len(rows), "classes, weakest first", "For all: --format csv."
        ),
    )


def _confusion(result: Evaluation) -> str:
    cells = list(_cells(result))
    labels = list(dict.fromkeys([*result.per_class, *(guess for _, guess, _ in cells)]))
    names = {label: _UNDETERMINED if label is None else spelt(label) for label in labels}
    needed = sum(max(len(name), 6) + 2 for name in names.values()) + max(map(len, names.values()))
    if len(labels) <= _MOST_IN_MATRIX and needed < layout.width() - 8:
        rows = [
            (names[actual], *(count(result.confusion[actual][guess]) for guess in labels))
            for actual in labels
            if actual in result.confusion
        ]
        matrix = table(("actual", *names.values()), rows, "<>")
        return section("Confusion", matrix, aside="columns are predictions")
    mistakes = sorted((cell for cell in cells if cell[0] != cell[1]), key=lambda cell: -cell[2])
    rows = [(spelt(a), names[guess], count(n)) for a, guess, n in mistakes[:_MOST_MISTAKES]]
    return section(
        "Commonest confusions",
        table(("actual", "predicted", "rows"), rows, "<<>"),
        left_off(len(mistakes), len(rows), "pairs", "For all: --format csv."),
    )


def _cells(result: Evaluation) -> Iterator[tuple[Any, Any, float]]:
    for actual, guesses in result.confusion.items():
        for predicted, rows in guesses.items():
            yield actual, predicted, rows


def _records(result: Evaluation) -> Iterator[tuple[Any, ...]]:
    for metric, value in result.metrics.items():
        yield metric, value, None, None
    for label, figures in result.per_class.items():
        for metric, value in figures._asdict().items():
            yield f"class_{metric}", value, label, None
    for actual, predicted, rows in _cells(result):
        yield "confusion", rows, actual, predicted
