"""A topic's values, and their share of each class."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from nbsql.data import Classes
from nbsql.description import ModelTables
from nbsql.kinds import Binned
from nbsql.report.topics import Topic, tables_of
from nbsql.sql import Session, Template

_sql = Template("report/values")

_MOST_VALUES = 10
_MOST_BINS = 25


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

    def coarse(self) -> "Distribution":
        """With neighbouring bins added up, where they are so fine as to show mostly noise."""
        kind = self.topic.lead.kind
        bins = [value for value in self.values if value is not None]
        if not isinstance(kind, Binned) or kind.labels or len(bins) <= _MOST_BINS:
            return self
        cuts = [*range(0, len(bins), math.ceil(len(bins) / _MOST_BINS)), len(bins)]

        def added(amounts: list[float]) -> list[float]:
            return [sum(amounts[low:high]) for low, high in pairwise(cuts)] + amounts[len(bins) :]

        spans = [
            f"{bins[low].split(', ')[0]}, {bins[high - 1].split(', ')[1]}"
            for low, high in pairwise(cuts)
        ]
        values = [*spans, *self.values[len(bins) :]]
        return self._replace(
            values=values, rows=added(self.rows), shares=[*map(added, self.shares)]
        )


def read_distribution(
    session: Session, tables: ModelTables, topic: Topic, classes: Classes, places: Sequence[int]
) -> Distribution:
    tables, lead = tables_of(tables, [topic]), topic.lead
    ordered = bool(
        lead.kind.value_order(lead.columns) or lead.kind.distribution([lead], tables.statistics)
    )
    most = None if ordered else _MOST_VALUES
    rows = session.rows(_sql.shares(tables.conditionals(), classes, places, most, topic.is_bag))
    return Distribution(
        topic,
        ordered,
        values=[row[0] for row in rows],
        rows=[row[1] for row in rows],
        shares=[[row[2][index] for row in rows] for index in range(len(places))],
        all_values=rows[0][3] if rows else 0,
    )
