"""Asking the cluster what a sample cannot tell: whether a column varies at all."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, functions

from nbsql.data import WeightedRows
from nbsql.planning import Roles
from nbsql.spark.cluster import shipped
from nbsql.spark.frames import numbered
from nbsql.spark.worker import Workspace, fetch, gathered, read_batch
from nbsql.sql import Column, Session, Template

_sql = Template("spark/extremes")


def extreme_rows(session: Session, rows: DataFrame, roles: Roles) -> WeightedRows:
    """Three rows of text, in which a column varies, or has a gap, only if it does in all rows."""
    names = numbered(roles.columns)
    schema = ", ".join(f"{name} string" for name in names)
    extremes = rows.mapInArrow(shipped(partial(_extremes, roles)), schema)
    [found] = extremes.agg(*map(_witnesses, names)).collect()
    columns = tuple(Column(column.name, "VARCHAR") for column in roles.columns)
    table = pa.table([pa.array(cells, pa.string()) for cells in found], [c.name for c in columns])
    return WeightedRows(session, session.expose(table), columns, len(table))


def _witnesses(name: str) -> Any:
    least, has_no_gap = functions.min(name), functions.every(functions.isnotnull(name))
    return functions.array(least, functions.max(name), functions.when(has_no_gap, least))


def _extremes(roles: Roles, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    with Workspace().connect() as con:
        for batch in gathered(batches):
            with Session(con) as session:
                rows = read_batch(session, roles, batch).labelled
                yield from fetch(session, _sql.extremes(rows.relation, rows.columns)).to_batches()
