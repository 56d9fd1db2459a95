"""A few lines on a model that was just made or changed, and the list of models."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from nbsql.cli.console import console
from nbsql.cli.results import Report
from nbsql.cli.views.layout import facts, section, table
from nbsql.description import Description
from nbsql.description.summary import outline
from nbsql.model import Model
from nbsql.planning import Plan
from nbsql.storage import stored_model
from nbsql.wording import count, counted, decimal, percent, some, spelt

_log = logging.getLogger("nbsql")
_DONE = {"update": "Learnt", "forget": "Forgot", "merge": "Merged"}
_FEW = 5


def tell_fitted(model: Model, database: str | None = None) -> None:
    """What was learnt from what, how well it may do, and what looks wrong."""
    console.step = "Summarising the model"
    stored = stored_model(model)
    with stored.session() as session:
        about = outline(session, stored)
    whole = sum(each.rows for each in about.classes)
    classes = [f"{spelt(each.label)} {percent(each.rows / whole)}" for each in about.classes]
    strongest = [each.name for each in about.features if each.importance > 0][:_FEW]
    left_out = [f"{column} ({reason})" for column, reason in about.left_out.items()]
    lines = [
        ("Rows", rows_used(about)),
        ("Classes", some(classes, _FEW)),
        *(("" if n else "Columns", line) for n, line in enumerate(_kinds(about, stored.plan))),
        ("Left out", some(left_out, _FEW)),
        ("Strongest", ", ".join(strongest)),
        ("Accuracy", estimate(about)),
    ]
    heading = f"Stored {model.name!r} in {database}" if database else f"Learnt {about.target!r}"
    console.tell(section(heading, facts(lines), aside=f"method {about.method}"))
    for warning in about.warnings:
        _log.warning("%s", warning)


def rows_used(about: Description) -> str:
    text = f"{count(about.rows)} used"
    if about.unlabelled_rows:
        fate = "used by EM" if about.semi_supervised else "left out"
        text += f"; {count(about.unlabelled_rows)} without a label {fate}"
    return text


def estimate(about: Description) -> str:
    if about.estimated_accuracy is None:
        return ""
    largest = max(about.classes, key=lambda each: each.rows)
    baseline = largest.rows / sum(each.rows for each in about.classes)
    area = about.estimated_roc_auc
    return (
        f"about {percent(about.estimated_accuracy)} on {about.held_out}; "
        f"always answering {spelt(largest.label)} gets {percent(baseline)}"
        + ("" if area is None else f"; ROC AUC {decimal(area)}")
    )


@contextmanager
def telling_change(model: Model) -> Iterator[None]:
    """Say what the block did to the model. A batch that was skipped has had its warning."""
    before = model.record.stamp
    yield
    if (record := model.record).stamp != before:
        event = record.history[-1]
        text = f"{_DONE[event.operation]} {counted(event.rows, 'row')}"
        if event.unlabelled_rows:
            fate = "and" if record.plan.semi_supervision else "leaving out"
            text += f", {fate} {count(event.unlabelled_rows)} without a label"
        console.tell(f"{text}. {model.name!r} now holds {counted(record.rows, 'row')}.")


def models_report(models: Sequence[Model]) -> Report:
    header = ("model", "target", "method", "columns", "rows", "changed_utc")
    records = {model.name: model.record for model in models}
    rows = [
        (name, r.plan.target.name, r.plan.method, len(r.plan.columns), r.rows, r.history[-1].at)
        for name, r in records.items()
    ]
    document = [dict(zip(header, row, strict=True)) for row in rows]
    return Report(lambda: table(header, rows, "<<<>><") or "No models.", document, header, rows)


def _kinds(about: Description, plan: Plan) -> list[str]:
    names: dict[str, list[str]] = {}
    for column in about.features:
        names.setdefault(column.kind if column.weight else "unused", []).append(column.name)
    lines = [f"{len(each)} {kind}: {some(each, 3)}" for kind, each in names.items()]
    together = dict.fromkeys(f.kind.name for f in plan.features if f.kind.is_interaction)
    return lines + [f"also read together: {', '.join(together)}"] * bool(together)
