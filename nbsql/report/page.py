"""One HTML page about a model, which opens offline."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from importlib import import_module
from types import ModuleType
from typing import Any

from nbsql.data import Classes
from nbsql.description import ModelTables, describe
from nbsql.description.rendering import render
from nbsql.errors import DependencyError
from nbsql.output.replacing import PathLike, replacing
from nbsql.report.distributions import read_distribution
from nbsql.report.holdout import read_holdout
from nbsql.report.nomogram import POINTS_PER_LOG_ODDS, PROBABILITY_SCALE, read_nomograms
from nbsql.report.probes import can_probe
from nbsql.report.topics import Topic, tables_of, topics_of
from nbsql.scoring import Input
from nbsql.sources import Source, open_source
from nbsql.sql import Session
from nbsql.storage import ModelHandle, StoredModel, stored_model

_log = logging.getLogger("nbsql")

_MOST_CHARTED_CLASSES = 6
_MOST_CHARTED_TOPICS = 20
_MOST_JOINTS = 4
_MOST_TABLE_ROWS = 100
_TELLING_VALUES = 8


def write_report(
    model: ModelHandle, path: PathLike, source: Any = None, *, overwrite: bool = False
) -> None:
    """Write what the model has learnt and, given labelled rows that it never saw, how it does."""
    charts = _import_charts()
    stored = stored_model(model)
    with stored.session() as session:
        expected = [stored.plan.target, *stored.plan.columns]
        rows = None if source is None else open_source(session, source, expected)
        with replacing(path, overwrite=overwrite, inputs=rows.files if rows else ()) as draft:
            with session.transaction():  # One snapshot, even if another thread commits meanwhile.
                contents = _contents(session, stored, rows)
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


def _contents(session: Session, model: StoredModel, rows: Source | None) -> dict[str, Any]:
    scorer = model.scorer(session)
    classes, tables = scorer.classes, ModelTables.of(model)
    charted = _largest(classes)
    # Of two classes, the larger label is the positive one, as in `log_odds` and `roc_auc`.
    judged = classes.in_label_order[-1:] if len(classes) == 2 else charted
    holdout = None
    if rows:
        _log.info("Evaluating")
        holdout = read_holdout(session, tables, scorer, Input.of(rows), judged)

    _log.info("Describing the model")
    description = describe(session, model)
    topics = topics_of(model.plan, description)
    singles = [topic for topic in topics if not topic.is_joint]
    joints = [topic for topic in topics if topic.is_joint and topic.scored and can_probe(topic)]
    distributions = [
        read_distribution(session, tables, topic, classes, charted)
        for topic in (*singles[:_MOST_CHARTED_TOPICS], *joints[:_MOST_JOINTS])
    ]
    scored = [each for each in distributions if each.topic.scored]
    return {
        "model": description,
        "columns": len(model.plan.columns),
        "topics": topics,
        "singles": singles,
        "holdout": holdout,
        "telling": _telling_values(session, tables, singles),
        "charted": [classes.labels[place - 1] for place in charted],
        "distributions": [each for each in distributions if not each.topic.is_joint],
        "nomograms": read_nomograms(session, tables, scorer, scored, judged),
        "probability_scale": PROBABILITY_SCALE,
        "points_per_log_odds": POINTS_PER_LOG_ODDS,
        "most_rows": _MOST_TABLE_ROWS,
        "today": date.today(),
    }


def _largest(classes: Classes) -> list[int]:
    """The places of as many classes as colours can tell apart, in the order of their labels."""
    by_size = sorted(classes.in_label_order, key=lambda place: -classes.sizes[place - 1])
    return [place for place in classes.in_label_order if place in by_size[:_MOST_CHARTED_CLASSES]]


def _telling_values(
    session: Session, tables: ModelTables, topics: Sequence[Topic]
) -> dict[Any, list[tuple[Topic, str | None, float]]]:
    """For each class: (topic, value, times as likely)."""
    by_lead = {topic.lead.name: topic for topic in topics}
    telling = defaultdict(list)
    if topics:
        query = tables_of(tables, topics).telling_values(_TELLING_VALUES)
        for label, feature, value, times, _ in session.rows(query):
            telling[label].append((by_lead[feature], value, times))
    return telling
