"""Partial statistics: summed in a task, shuffled by key, summed again, and collected."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import pyarrow as pa
from pyspark.sql import DataFrame

from nbsql.counting import add
from nbsql.data import Statistics
from nbsql.spark.cluster import shipped
from nbsql.spark.packing import Packing
from nbsql.spark.worker import Workspace, fetch, gathered
from nbsql.sql import Session, Sql, Template

_sql = Template("spark/partials")

_KEY = ("feature", "value", "class")
_SCHEMA = (
    "part string, feature string, value string, class string, "
    "n double, mean double, m2 double, mean_rest double, peak_m2 double"
)

Totals = Mapping[str, float]
"""Named sums over the rows, such as their number."""

Measure = Callable[[Session, pa.Table], Statistics]


def summed(
    session: Session, rows: DataFrame, measure: Measure, workspace: Workspace, label_type: Sql
) -> tuple[Statistics, Totals]:
    """The sum of `measure` over all batches of the rows.

    It is a job's result and no side effect, so a task that is tried twice still counts once.
    """
    packing = Packing.of(rows)
    partials = packing.pack(rows).mapInArrow(shipped(_Sum(measure, workspace, packing)), _SCHEMA)
    reducer = _Sum(_unpack, replace(workspace, tables={}))
    whole = partials.repartition(*_KEY).mapInArrow(shipped(reducer), _SCHEMA).toArrow()
    statistics = add(session, [_unpack(session, whole, label_type)])
    totals = dict(session.rows(_sql.totals(statistics.counts)))
    return replace(statistics, counts=_sql.without_totals(statistics.counts)), totals


def with_totals(statistics: Statistics, **totals: float) -> Statistics:
    """Statistics that carry some totals through `summed`."""
    return replace(statistics, counts=_sql.with_totals(statistics.counts, totals))


@dataclass(frozen=True)
class _Sum:
    """A task that holds one batch and the sum so far."""

    measure: Measure
    workspace: Workspace
    packing: Packing | None = None

    def __call__(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if self.packing:
            batches = self.packing.unpack(batches)
        with self.workspace.connect() as con, Session(con) as running:
            total: list[Statistics] = []
            for batch in gathered(batches):
                with Session(con) as session:
                    grown = add(running, [*total, self.measure(session, batch)])
                running.discard(*(table for old in total for table in old.tables))
                total = [grown]
            for statistics in total:
                yield from fetch(running, _sql.packed(statistics)).to_batches(100_000)


_AS_TEXT = Sql("VARCHAR")


def _unpack(session: Session, packed: pa.Table, label_type: Sql = _AS_TEXT) -> Statistics:
    table = session.copy("packed", session.expose(packed))
    return Statistics.read(lambda name: _sql.part(table, name), label_type)
