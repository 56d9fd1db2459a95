"""The functions that make, find and remove models."""

import logging
from dataclasses import replace as with_changes
from typing import Any

from nbsql.checks import build
from nbsql.data import Statistics
from nbsql.description import ModelTables
from nbsql.description.summary import lookalike_warnings
from nbsql.errors import DataError, OptionError, listing
from nbsql.learning import cross_validation, fitting, revising
from nbsql.learning.cross_validation import CrossValidation
from nbsql.model import Model, borrow
from nbsql.planning import FitOptions, Plan
from nbsql.sql import Session
from nbsql.sql.columns import fold_case
from nbsql.storage import Event, Home, drop_model, model_names, read_record, save
from nbsql.storage.writing import check_writable

_log = logging.getLogger("nbsql")


def fit(
    con: Any,
    name: str,
    source: Any,
    target: str | None = None,
    *,
    like: Model | str | None = None,
    replace: bool = False,
    database: str | None = None,
    estimate: bool = False,
    **options: Any,
) -> Model:
    """Learn to predict `target`, and store the model as the schema `nb_<name>`.

    It joins the connection's open transaction, if there is one. `like` reuses another model's
    plan, so that the two can be merged. `estimate` has a classic model estimate its accuracy
    on held-out rows, as `auto` always does. The other options are those of `FitOptions`.
    """
    with Session(con) as session, session.transaction():
        home = Home.of(session, name, database)
        check_writable(session, home, replace)
        if like is None:
            settings = build(FitOptions, {"target": target, **options})
            census, plan, statistics = fitting.learn(session, source, settings)
        else:
            plan, lent = borrow_plan(session, like, home, target, options)
            census = revising.open_batch(session, source, plan, lent)
            if not census.labelled.size:
                raise DataError("There are no labelled rows to learn from.")
            statistics = fitting.count_rows(census, plan, lent.idf)
        if estimate and plan.estimated_accuracy is None:
            plan = cross_validation.with_estimate(census.labelled, plan, statistics.idf)
        statistics = fitting.with_unlabelled(census, plan, statistics)
        event = Event.now("fit", census.labelled.size, census.unlabelled.size)
        return store_fitted(session, home, plan, statistics, event)


def load(con: Any, name: str, *, database: str | None = None) -> Model:
    """The stored model of that name, in the current database unless another is named."""
    with Session(con) as session:
        home = Home.of(session, name, database)
        return Model(con, home, read_record(session, home))


def models(con: Any, *, database: str | None = None) -> list[str]:
    """The names of the stored models."""
    with Session(con) as session:
        return model_names(session, database)


def drop(con: Any, name: str, *, database: str | None = None) -> None:
    """Remove a model's tables and macros, and nothing else."""
    with Session(con) as session:
        drop_model(session, Home.of(session, name, database))


def cross_validate(
    con: Any,
    source: Any,
    target: str | None = None,
    *,
    folds: int = 5,
    seed: int = 0,
    roc_auc: bool = False,
    **options: Any,
) -> CrossValidation:
    """Estimate how a fit with these options does on new rows, by stratified folds. Stores nothing.

    `roc_auc` is off by default because it sorts every row once per class.
    """
    cross_validation.check_folds(folds, seed)
    settings = build(FitOptions, {"target": target, **options})
    with Session(con) as session, session.transaction():
        census, selection = fitting.open_training(session, source, settings)
        return cross_validation.run_folds(census, selection, settings, folds, seed, roc_auc)


def borrow_plan(
    session: Session, like: Model | str, home: Home, target: str | None, options: dict[str, Any]
) -> tuple[Plan, Statistics]:
    """The plan of the model `like`, which no other option may contradict, and its statistics."""
    record, statistics = borrow(session, like, home)
    plan = with_changes(record.plan, estimated_accuracy=None)
    if target is not None and fold_case(target) != fold_case(plan.target.name):
        raise OptionError(f"like= names a model of {plan.target.name!r}, not of {target!r}.")
    agreed = {"method": plan.method, "priors": plan.priors, **vars(plan.smoothing)}
    others = [n for n in options if n != "weight" and agreed.get(n, ...) != options[n]]
    if others:
        raise OptionError(f"like= (--like) reuses the whole plan, so leave out {listing(others)}.")
    plan = with_changes(plan, weight=options.get("weight", plan.weight))
    return plan, revising.with_own_idf(session, statistics)


def store_fitted(
    session: Session, home: Home, plan: Plan, statistics: Statistics, event: Event
) -> Model:
    """Save a new model, and log what its maker should know."""
    if event.unlabelled_rows and not plan.semi_supervision:
        _log.info("Left out %s rows without a label", f"{event.unlabelled_rows:,}")
    for column, reason in plan.left_out.items():
        _log.info("Left out the column %r: %s", column, reason)
    for warning in lookalike_warnings(session, ModelTables(plan, statistics)):
        _log.warning("%s", warning)
    return Model(session.con, home, *save(session, home, plan, statistics, [event]))
