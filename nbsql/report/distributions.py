"""A topic's values, and their share of each class."""

from collections.abc import Sequence
from typing import NamedTuple

from nbsql.data import Classes
from nbsql.description import ModelTables
from nbsql.report.topics import Topic, tables_of
from nbsql.sql import Session, Template

_sql = Template("report/values")

_MOST_VALUES = 10


class Distribution(NamedTuple):
    topic: Topic
    ordered: bool
    """Whether the values lie on a scale. If so all are here, else the leading few."""
    values: list[str | None]
    rows: list[float]
    """At each value, over all classes."""
    shares: list[list[float]]
    """For each class that was asked for, at each value."""
    all_values: int


def read_distribution(
    session: Session, tables: ModelTables, topic: Topic, classes: Classes, places: Sequence[int]
) -> Distribution:
    tables, lead = tables_of(tables, [topic]), topic.lead
    ordered = bool(
        lead.kind.value_order(lead.columns) or lead.kind.distribution([lead], tables.statistics)
    )
    # The commonest words are fillers, so a bag shows its most informative ones.
    ranking = tables.importance(by_value=True) if topic.is_bag else None
    most = None if ordered else _MOST_VALUES
    rows = session.rows(_sql.shares(tables.conditionals(), classes, places, ranking, most))
    return Distribution(
        topic,
        ordered,
        values=[row[0] for row in rows],
        rows=[row[1] for row in rows],
        shares=[[row[2][index] for row in rows] for index in range(len(places))],
        all_values=rows[0][3] if rows else 0,
    )
