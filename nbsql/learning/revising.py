"""The one update, and forget and merge: new statistics under the plan that `fit` stored."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from nbsql.counting import add, subtract
from nbsql.data import Classes, Statistics
from nbsql.errors import ColumnError, DataError, ModelError, OptionError, listing
from nbsql.learning.batches import is_repeat, recorded
from nbsql.learning.em import CHECK_ROWS, run_rounds
from nbsql.learning.rows import Counted, TrainingRows
from nbsql.planning import FitOptions, Plan, Roles
from nbsql.planning.plan import SMOOTHING_OPTIONS
from nbsql.sql import Column, Session, Template, find_column
from nbsql.sql.columns import fold_case
from nbsql.storage import Event, Metadata, ModelHandle, ModelSchema, StoredModel, stored_model
from nbsql.storage.transfer import bring
from nbsql.storage.watching import SAMPLE_ROWS, warn_of_strange_batch
from nbsql.storage.writing import check_writable

_sql = Template("learning/revising")
_log = logging.getLogger("nbsql")

Lender = ModelHandle | str
"""Another model, or its name in the same database."""

_Revision = tuple[Counted, Callable[[], tuple[Plan, Statistics]]]
"""A batch, and what gives the model after it. A repeat is known only once it has been counted."""

_SKIPPED = "Batch %r was applied before, so this %s is skipped."

# Tuning suits the rows that it saw: few rows get coarse bins and timid weights.
_MOST_GROWTH_SINCE_FIT = 10


def update(stored: StoredModel, rows: TrainingRows, batch: str | None = None) -> None:
    """Add the rows' statistics."""

    def revised(session: Session, statistics: Statistics) -> _Revision:
        plan = rows.adjusted(stored.plan)
        open_batch(session, rows, plan, statistics)
        counted = rows.count(plan.features, statistics.idf)
        warn_of_strange_batch(session, stored, rows.sample(SAMPLE_ROWS))
        grown = add(session, [statistics, counted.statistics])
        grown = with_unlabelled(rows, plan, grown, counted.unlabelled)
        return counted, lambda: (plan, grown)

    _revise(stored, "update", batch, revised)


def forget(stored: StoredModel, rows: TrainingRows, batch: str | None = None) -> None:
    """Subtract the rows' statistics."""

    def revised(session: Session, statistics: Statistics) -> _Revision:
        plan = stored.plan
        open_batch(session, rows, plan, statistics)
        counted = rows.count(plan.features, statistics.idf)
        if plan.semi_supervision and counted.unlabelled:
            raise DataError(
                f"Cannot forget {counted.unlabelled:,} unlabelled row(s): EM shared them among the "
                "classes by probabilities that are not stored. Fit again without them."
            )
        return counted, partial(_without, session, plan, statistics, counted.statistics)

    _revise(stored, "forget", batch, revised)


def merge(stored: StoredModel, other: Lender, batch: str | None = None) -> None:
    """Add another model's statistics."""

    def revised(session: Session, statistics: Statistics) -> _Revision:
        metadata, theirs = _borrow(session, other, stored.schema)
        if metadata.stamp == stored.metadata.stamp:
            raise ModelError("Cannot merge a model with itself: every row would count twice.")
        differences = list(stored.plan.differences(metadata.plan))
        if not differences and session.value(_sql.idf_differs(statistics.idf, theirs.idf)):
            differences.append("the IDF of their words")
        if differences:
            raise ModelError(
                f"Cannot merge models whose plans differ in {'; '.join(differences[:3])}. "
                "Fit one with like= (--like) the other, so that they share a plan."
            )
        both = add(session, [statistics, theirs])
        return Counted(theirs, metadata.rows, 0), lambda: (stored.plan, both)

    _revise(stored, "merge", batch, revised)


def open_batch(session: Session, rows: TrainingRows, plan: Plan, known: Statistics) -> None:
    """Open further rows for a model, reading them by its types."""
    weight = [Column(plan.weight, "DOUBLE")] if plan.weight else []
    source = rows.open(session, [plan.target, *plan.columns, *weight], [plan.target.name])
    for trained in plan.columns:
        given = find_column(source.columns, trained.name, "feature")
        if trained.family == "text" and given.family == "boolean":
            raise ColumnError(
                f"Column {given.name!r} is BOOLEAN, but the model learnt it as text, and true "
                "would become a level beside 'yes'. Read it as VARCHAR."
            )
    labels = Classes.read(session, known.classes, plan.target).texts
    rows.select(Roles(plan.target, plan.columns, plan.weight, labels))


def with_unlabelled(
    rows: TrainingRows, plan: Plan, statistics: Statistics, unlabelled: int
) -> Statistics:
    """Add the rows without a label, if the plan learns from them."""
    if not (unlabelled and (options := plan.semi_supervision)):
        return statistics
    expectation = partial(rows.expect, statistics.idf, options.weight)
    return run_rounds(rows.sample(CHECK_ROWS), plan, options.max_rounds, statistics, expectation)


def borrow_plan(
    session: Session, like: Lender, beside: ModelSchema, options: FitOptions
) -> tuple[Plan, Statistics]:
    """The plan of the model `like`, which no other option may contradict, and its statistics."""
    metadata, statistics = _borrow(session, like, beside)
    plan = replace(metadata.plan, estimated_accuracy=None, estimated_roc_auc=None)
    if options.target and fold_case(options.target) != fold_case(plan.target.name):
        raise OptionError(
            f"like= names a model of {plan.target.name!r}, not of {options.target!r}."
        )
    agreed = {name: getattr(plan.smoothing, name) for name in SMOOTHING_OPTIONS}
    agreed |= {"method": plan.method, "priors": plan.priors, "interactions": plan.interactions}
    others = [
        name
        for name, value in vars(options).items()
        if name not in ("target", "weight")
        and value not in (getattr(FitOptions(), name), agreed.get(name, ...))
    ]
    if others:
        raise OptionError(f"like= (--like) reuses the whole plan, so leave out {listing(others)}.")
    plan = replace(plan, weight=options.weight or plan.weight, group=None, time=None)
    return plan, replace(statistics, idf=session.copy("idf", statistics.idf))


def _revise(
    stored: StoredModel,
    operation: str,
    batch: str | None,
    revised: Callable[[Session, Statistics], _Revision],
) -> None:
    """Replace the stored model by a revision of it, once per batch id, all or nothing."""
    batch = None if batch is None else str(batch)
    if batch == "":
        raise OptionError("A batch id cannot be empty.")
    with Session(stored.con) as session, session.transaction():
        stored.refresh(session)
        history = stored.metadata.history
        if is_repeat(history, operation, batch):
            _log.warning(_SKIPPED, batch, operation)
            return
        check_writable(session, stored.schema, replacing=True)
        # Saving drops the original.
        statistics = replace(stored.statistics, idf=session.copy("idf", stored.statistics.idf))
        counted, applied = revised(session, statistics)
        event = Event.now(operation, counted.labelled, counted.unlabelled, batch)
        if not (events := recorded(session, stored.plan, history, event, counted.statistics)):
            _log.warning(_SKIPPED, batch, operation)
            return
        stored.save(session, *applied(), events)
    fitted, now = history[0].rows, stored.metadata.rows
    is_tuned = stored.plan.method == "auto"
    if is_tuned and operation != "forget" and now > _MOST_GROWTH_SINCE_FIT * fitted:
        _log.warning(
            "The model was tuned on %s rows and now holds %s. Fit again to get the most from them.",
            f"{fitted:,}",
            f"{now:,}",
        )


def _without(
    session: Session, plan: Plan, whole: Statistics, part: Statistics
) -> tuple[Plan, Statistics]:
    rest = subtract(session, whole, part)
    if not session.count(rest.classes):
        raise DataError("Cannot forget every row: no model would be left. Drop it instead.")
    return plan.restricted_to(Classes.read(session, rest.classes, plan.target).texts), rest


def _borrow(session: Session, other: Lender, beside: ModelSchema) -> tuple[Metadata, Statistics]:
    """Another model's metadata and statistics, readable in this session wherever they are."""
    if isinstance(other, str):
        lender = StoredModel.open(session, ModelSchema.of(session, other, beside.database))
    elif (lender := stored_model(other)).con is session.con:
        lender.refresh(session)
    else:
        with Session(lender.con) as theirs, theirs.transaction():
            lender.refresh(theirs)
            return lender.metadata, bring(theirs, lender.statistics, session, lender.plan.target)
    return lender.metadata, lender.statistics
