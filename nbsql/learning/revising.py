"""Update, forget and merge: new statistics under the plan that `fit` stored."""

from dataclasses import replace
from typing import Any

from nbsql.counting import add, subtract
from nbsql.data import Classes, Statistics
from nbsql.errors import ColumnError, DataError, ModelError
from nbsql.learning.fitting import count_rows, with_unlabelled
from nbsql.planning import Census, Plan, take_census
from nbsql.sources import open_source
from nbsql.sql import Column, Session, Template, find_column

_sql = Template("learning/revising")


def open_batch(session: Session, source: Any, plan: Plan, stored: Statistics) -> Census:
    """Open further rows for a model, reading them by its types."""
    weight = [Column(plan.weight, "DOUBLE")] if plan.weight else []
    opened = open_source(session, source, [plan.target, *plan.columns, *weight])
    for trained in plan.columns:
        given = find_column(opened.columns, trained.name, "feature")
        if trained.family == "text" and given.family == "boolean":
            raise ColumnError(
                f"Column {given.name!r} is BOOLEAN, but the model learnt it as text, and true "
                "would become a level beside 'yes'. Read it as VARCHAR."
            )
    known = Classes.read(session, stored.classes, plan.target).texts
    return take_census(session, opened, plan.target, plan.columns, plan.weight, known)


def learn_more(session: Session, census: Census, plan: Plan, stored: Statistics) -> Statistics:
    """The statistics with a batch added."""
    stored = with_own_idf(session, stored)
    grown = add(session, [stored, count_rows(census, plan, stored.idf)])
    return with_unlabelled(census, plan, grown)


def unlearn(
    session: Session, census: Census, plan: Plan, stored: Statistics
) -> tuple[Plan, Statistics]:
    """The plan and statistics with a batch taken out."""
    if plan.semi_supervision and census.unlabelled.size:
        raise DataError(
            f"Cannot forget {census.unlabelled.size:,} unlabelled row(s): EM shared them among the "
            "classes by probabilities that are not stored. Fit again without them."
        )
    rest = subtract(session, stored, count_rows(census, plan, stored.idf))
    if not session.count(rest.classes):
        raise DataError("Cannot forget every row: no model would be left. Drop it instead.")
    return plan.restricted_to(Classes.read(session, rest.classes, plan.target).texts), rest


def merge_statistics(
    session: Session, plan: Plan, stored: Statistics, other_plan: Plan, other: Statistics
) -> Statistics:
    """The statistics of two models together."""
    differences = list(plan.differences(other_plan))
    if not differences and session.value(_sql.idf_differs(stored.idf, other.idf)):
        differences.append("the IDF of their words")
    if differences:
        raise ModelError(
            f"Cannot merge models whose plans differ in {'; '.join(differences[:3])}. "
            "Fit one with like= (--like) the other, so that they share a plan."
        )
    return add(session, [with_own_idf(session, stored), other])


def with_own_idf(session: Session, stored: Statistics) -> Statistics:
    """With a copy of the IDF table, because saving drops the original."""
    return replace(stored, idf=session.copy("idf", stored.idf))
