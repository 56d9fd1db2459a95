"""The one fit: plan, tune, count, and store."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from nbsql.counting import measure_idf
from nbsql.data import Statistics
from nbsql.description.summary import lookalike_warnings
from nbsql.errors import DataError
from nbsql.inspection import ModelTables
from nbsql.kinds import Gaussian
from nbsql.learning.cross_validation import with_estimate
from nbsql.learning.planning import make_plan, select_rows
from nbsql.learning.revising import Lender, borrow_plan, open_batch, with_unlabelled
from nbsql.learning.rows import Counted, TrainingRows
from nbsql.planning import FitOptions, Plan
from nbsql.planning.profile import constant_numbers
from nbsql.sql import Session, Template
from nbsql.storage import Event, ModelSchema, StoredModel
from nbsql.storage.writing import check_writable

_profile = Template("planning/profile")
_log = logging.getLogger("nbsql")


def fit(
    con: object,
    name: str,
    rows: TrainingRows,
    options: FitOptions,
    like: Lender | None = None,
    replace: bool = False,
    database: str | None = None,
    estimate: bool = False,
) -> StoredModel:
    """See `nbsql.fit`."""
    with Session(con) as session, session.transaction():
        stored = StoredModel(con, ModelSchema.of(session, name, database))
        check_writable(session, stored.schema, replace)
        if like is None:
            plan, counted = _learn(session, rows, options)
        else:
            plan, lent = borrow_plan(session, like, stored.schema, options)
            open_batch(session, rows, plan, lent)
            counted = rows.count(plan.features, lent.idf)
            if not counted.labelled:
                raise DataError("There are no labelled rows to learn from.")
        if estimate and plan.estimated_accuracy is None:
            plan = with_estimate(rows, plan, counted.statistics.idf)
        statistics = with_unlabelled(rows, plan, counted.statistics, counted.unlabelled)
        _tell(session, plan, statistics, counted.unlabelled)
        stored.save(session, plan, statistics, [Event.now("fit", *counted[1:])])
    return stored


def _learn(session: Session, rows: TrainingRows, options: FitOptions) -> tuple[Plan, Counted]:
    """A new plan, and the statistics of the labelled rows under it."""
    selection = select_rows(session, rows, options)
    training, options = rows.for_planning(options)
    plan = make_plan(training, selection, options, rows.find_constants)
    suspects = [name for name, reason in plan.left_out.items() if reason == "identifier"]
    if repeating := rows.repeating(suspects):
        selection = replace(selection, insisted=selection.insisted | repeating)
        plan = make_plan(training, selection, options, rows.find_constants)
    plan = rows.adjusted(plan)
    counted = rows.count(plan.features, measure_idf(training.labelled, plan.features))
    optional = [
        feature.name
        for feature in plan.features
        if feature.kind == Gaussian() and feature.name not in selection.insisted
    ]
    return _without_constants(session, plan, counted, [] if rows.find_constants else optional)


def _without_constants(
    session: Session, plan: Plan, counted: Counted, optional: Sequence[str]
) -> tuple[Plan, Counted]:
    """Leave out those of the Gaussian features that counting found constant or empty."""
    statistics = counted.statistics
    if not (constant := constant_numbers(session, statistics, optional)):
        return plan, counted
    features = tuple(feature for feature in plan.features if feature.name not in constant)
    moments = _profile.without_features(statistics.moments, constant)
    return (
        replace(plan, features=features, left_out={**plan.left_out, **constant}),
        counted._replace(statistics=replace(statistics, moments=moments)),
    )


def _tell(session: Session, plan: Plan, statistics: Statistics, unlabelled: int) -> None:
    """Log what the model's maker should know."""
    if unlabelled and not plan.semi_supervision:
        _log.info("Left out %s rows without a label", f"{unlabelled:,}")
    for column, reason in plan.left_out.items():
        _log.info("Left out the column %r: %s", column, reason)
    if plan.left_out and not plan.features:
        reasons = ", ".join(f"{column!r} ({reason})" for column, reason in plan.left_out.items())
        _log.warning("No column can be used, so the model gives only the priors: %s.", reasons)
    for warning in lookalike_warnings(session, ModelTables(plan, statistics)):
        _log.warning("%s", warning)
