"""One HTML page about a model, which opens offline."""

import logging
from datetime import date
from importlib import import_module
from types import ModuleType
from typing import Any

from nbsql.data import Classes
from nbsql.description.privacy import MIN_ROWS, shareable_tables
from nbsql.description.rendering import render
from nbsql.description.summary import outline, with_quotes
from nbsql.errors import DependencyError
from nbsql.inspection.topics import topics_of
from nbsql.output.replacing import PathLike, replacing
from nbsql.report.distributions import read_distribution
from nbsql.report.holdout import read_holdout
from nbsql.report.nomogram import POINTS_PER_LOG_ODDS, PROBABILITY_SCALE, read_nomograms
from nbsql.scoring import Decision, Input
from nbsql.scoring.evaluation import positive_index
from nbsql.sources import Source, open_source
from nbsql.sql import Session
from nbsql.storage import ModelHandle, StoredModel, stored_model, watching

_log = logging.getLogger("nbsql")

_MOST_CHARTED_CLASSES = 6
_MOST_CHARTED_TOPICS = 20
_RULES = 30
_MOST_TABLE_ROWS = 100
_TELLING_VALUES = 8


def write_report(
    model: ModelHandle,
    path: PathLike,
    source: Any = None,
    *,
    positive: Any = None,
    threshold: float | None = None,
    overwrite: bool = False,
    min_rows: int = MIN_ROWS,
) -> None:
    """Write what the model has learnt and, given new rows, their drift and how it does on them.

    It quotes nothing that fewer than `min_rows` training rows stand behind.
    """
    charts = _import_charts()
    stored = stored_model(model)
    with stored.session() as session:
        expected, target = [stored.plan.target, *stored.plan.columns], [stored.plan.target.name]
        rows = None if source is None else open_source(session, source, expected, labels=target)
        with replacing(path, overwrite=overwrite, inputs=rows.files if rows else ()) as draft:
            with session.transaction():  # One snapshot, even if another thread commits meanwhile.
                contents = _contents(session, stored, rows, min_rows, positive, threshold)
            _log.info("Drawing the report")
            draft.write_text(
                render("nbsql.report", "page.html", charts=charts, **contents), encoding="utf-8"
            )


def _import_charts() -> ModuleType:
    try:
        return import_module("nbsql.report.charts")
    except ImportError as error:
        raise DependencyError(
            f"The report needs matplotlib ({error}). Install nbsql's `report` extra, or run: "
            "pip install matplotlib"
        ) from error


def _contents(
    session: Session,
    stored: StoredModel,
    rows: Source | None,
    min_rows: int,
    positive: Any = None,
    threshold: float | None = None,
) -> dict[str, Any]:
    scorer, tables = stored.scorer(session), shareable_tables(session, stored, min_rows)
    classes, plan = scorer.classes, stored.plan
    largest = _largest(classes)
    charted = [index for index in largest if tables.may_quote(classes.sizes[index - 1])]
    chosen = [index] if (index := positive_index(classes, positive)) else []
    decision = Decision(classes.labels[index - 1] if index else None, threshold=threshold)
    decision.as_sql(classes)  # Checked even where there are no rows.
    holdout, drift = None, []
    if rows:
        _log.info("Evaluating")
        holdout = read_holdout(session, stored, rows, decision, chosen or largest)
        drift = session.rows(watching.drift(stored, scorer, Input.of(rows)))

    _log.info("Describing the model")
    about = with_quotes(outline(session, stored), session, tables, _TELLING_VALUES, _RULES)
    ranks = {column.name: rank for rank, column in enumerate(about.features)}
    topics = topics_of(plan.features)
    topics.sort(key=lambda topic: min(ranks[column.name] for column in topic.lead.columns))
    distributions = [
        read_distribution(session, tables, topic, classes, charted)
        for topic in topics[: _MOST_CHARTED_TOPICS if charted else 0]
    ]
    scored = [each for each in distributions if each.topic.scored]
    pointed = chosen if len(classes) == 2 else charted
    return {
        "model": about,
        "topics": topics,
        "interactions": [f for f in plan.features if f.kind.is_interaction and f.weight],
        "holdout": holdout,
        "decision": decision,
        "drift": drift,
        "charted": [classes.labels[index - 1] for index in charted],
        "distributions": distributions,
        "nomograms": read_nomograms(session, stored, tables, scored, pointed),
        "probability_scale": PROBABILITY_SCALE,
        "points_per_log_odds": POINTS_PER_LOG_ODDS,
        "most_rows": _MOST_TABLE_ROWS,
        "min_rows": min_rows,
        "today": date.today(),
    }


def _largest(classes: Classes) -> list[int]:
    """The indexes of as many classes as colours can tell apart, in the order of their labels."""
    by_size = sorted(classes.in_label_order, key=lambda index: -classes.sizes[index - 1])
    return [index for index in classes.in_label_order if index in by_size[:_MOST_CHARTED_CLASSES]]
