"""Fitting and updating where scikit-learn's rules differ from those of `nbsql.fit`."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import duckdb

from nbsql.api import store_fitted
from nbsql.data import Classes, Statistics
from nbsql.errors import OptionError
from nbsql.learning import fitting, revising
from nbsql.model import Model, Revision
from nbsql.planning import Census, FitOptions, Plan, take_census
from nbsql.planning.planner import Selection, select_columns
from nbsql.planning.profile import flat_columns
from nbsql.sources import open_source
from nbsql.sql import Session, Sql, Template
from nbsql.storage import Event, Home

_sql = Template("sklearn/estimator")
_log = logging.getLogger("nbsql")


@dataclass(frozen=True)
class Batch:
    """Rows to learn from, and the options that name their columns."""

    rows: Any
    options: FitOptions

    sparse_width: int | None
    """The number of columns, if the rows came from a sparse matrix."""


def private_connection() -> duckdb.DuckDBPyConnection:
    con = duckdb.connect()
    with Session(con) as session:
        session.run(_sql.no_progress_bar())
    return con


def fit_whole(batch: Batch) -> Model:
    with Session(private_connection()) as session, session.transaction():
        return _store(session, *fitting.learn(session, batch.rows, batch.options), batch)


def fit_first(batch: Batch, class_count: int) -> Model:
    """Fit on a batch that may lack classes, and whose constant columns may vary later."""
    options = batch.options
    with Session(private_connection()) as session, session.transaction():
        source = open_source(session, batch.rows)
        selection = select_columns(source.columns, options)
        census = take_census(session, source, selection.target, selection.columns, options.weight)
        if not census.labelled.size:
            census.check_trainable(selection.target)
        if options.method != "classic" and not _can_tune(census, selection, class_count):
            _log.warning(
                "The first batch lacks a class or has a constant column, so tuning on it would "
                "mislead. Fitting the classic model instead."
            )
            options = replace(options, method="classic")
        options = replace(options, priors=_priors(session, census.classes, selection, options))
        plan = fitting.make_plan(census.labelled, census.classes, selection, options, lambda _: {})
        return _store(session, census, plan, fitting.count_rows(census, plan), batch)


def fit_more(model: Model, batch: Batch) -> Model:
    """As `Model.update`, but each batch may have weights or not, and may bring a class's prior."""

    def revise(session: Session, plan: Plan, stored: Statistics) -> Revision:
        plan = replace(plan, weight=batch.options.weight)
        census = revising.open_batch(session, batch.rows, plan, stored)
        grown = revising.learn_more(session, census, replace(plan, semi_supervision=None), stored)
        plan = replace(plan, priors=_priors(session, grown.classes, plan, batch.options))
        grown = fitting.with_unlabelled(census, plan, grown)
        grown = _with_empty_columns(session, plan, grown, batch)
        return plan, grown, census.labelled.size, census.unlabelled.size

    return model.revise("update", None, revise)


def _can_tune(census: Census, selection: Selection, class_count: int) -> bool:
    return census.class_count >= max(class_count, 2) and not flat_columns(
        census.labelled, selection.columns
    )


def _priors(session: Session, table: Sql, of: Selection | Plan, options: FitOptions) -> Any:
    """Given priors, shared out among the classes seen so far."""
    if not isinstance(options.priors, Mapping):
        return options.priors
    classes = Classes.read(session, table, of.target)
    seen = {label: p for label, p in options.priors.items() if label in classes.labels}
    whole = math.fsum(seen.values())
    if seen and not whole:
        raise OptionError("Every class seen so far has a prior of 0. Start with another batch.")
    return classes.named_priors({label: p / whole for label, p in seen.items()})


def _store(
    session: Session, census: Census, plan: Plan, counted: Statistics, batch: Batch
) -> Model:
    statistics = fitting.with_unlabelled(census, plan, counted)
    statistics = _with_empty_columns(session, plan, statistics, batch)
    event = Event.now("fit", census.labelled.size, census.unlabelled.size)
    return store_fitted(session, Home.of(session, "model"), plan, statistics, event)


def _with_empty_columns(
    session: Session, plan: Plan, statistics: Statistics, batch: Batch
) -> Statistics:
    """scikit-learn smooths over every column of a matrix, even one that training left empty."""
    if not batch.sparse_width or plan.method != "classic":
        return statistics
    zeros = _sql.with_zeros(statistics, plan.features[0].name, batch.sparse_width)
    return replace(statistics, counts=session.scratch("counts", zeros))
