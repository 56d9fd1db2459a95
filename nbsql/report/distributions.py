"""A topic's values, and their share of each class."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from nbsql.data import Classes
from nbsql.inspection import ModelTables
from nbsql.inspection.topics import Topic
from nbsql.sql import Session, Template

_sql = Template("report/values")

_MOST_VALUES = 10
_MOST_BINS = 25


class Distribution(NamedTuple):
    topic: Topic
    ordered: bool
    """Whether the values lie on a scale. If so all that may be quoted are here, else a few."""
    values: list[str | None]
    """The missing value, if it is here, comes last."""
    rows: list[float]
    """At each value, over all classes."""
    shares: list[list[float]]
    """At each value, for each class that was asked for."""
    all_values: int

    def drawn(self) -> list[tuple[str | None, list[float]]]:
        """Names and shares. Neighbouring bins are added up where they would show mostly noise."""
        lead, known = self.topic.lead, [value for value in self.values if value is not None]
        names = [*lead.kind.spoken(lead.columns, known, _MOST_BINS), None]
        runs = groupby(zip(names, self.shares, strict=False), lambda each: each[0])
        return [
            (name, list(map(sum, zip(*(shares for _, shares in run), strict=True))))
            for name, run in runs
        ]


def read_distribution(
    session: Session, tables: ModelTables, topic: Topic, classes: Classes, indexes: Sequence[int]
) -> Distribution:
    lead, tables = topic.lead, tables.only([topic.lead])
    ordered = bool(
        lead.kind.value_order(lead.columns) or lead.kind.distribution([lead], tables.statistics)
    )
    most = None if ordered else _MOST_VALUES
    found = session.rows(_sql.shares(tables.conditionals(), classes, indexes, most, topic.is_bag))
    found.sort(key=lambda row: row[0] is None)
    values, rows, shares = ([row[column] for row in found] for column in range(3))
    return Distribution(
        topic, ordered, values, rows, shares, session.value(_sql.size(tables.cells))
    )
