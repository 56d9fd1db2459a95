"""Asking the cluster what a sample cannot tell: whether a column varies at all."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame, functions

from nbsql.planning import Roles
from nbsql.spark.cluster import shipped
from nbsql.spark.frames import numbered
from nbsql.spark.worker import Workspace, fetch, gathered, read_batch
from nbsql.sql import Session, Template

_sql = Template("spark/extremes")


def constant_columns(rows: DataFrame, roles: Roles) -> dict[str, str]:
    """Those that are "empty" or "constant" in all the rows."""
    names = numbered(roles.columns)
    schema = ", ".join(f"{name} string" for name in names)
    extremes = rows.mapInArrow(shipped(partial(_extremes, roles)), schema)
    [bounds] = extremes.agg(*map(functions.min, names), *map(functions.max, names)).collect()
    return {
        column.name: "empty" if least is None else "constant"
        for column, least, greatest in zip(
            roles.columns, bounds, bounds[len(names) :], strict=False
        )
        if least == greatest
    }


def _extremes(roles: Roles, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    with Workspace().connect() as con:
        for batch in gathered(batches):
            with Session(con) as session:
                rows = read_batch(session, roles, batch).labelled
                yield from fetch(session, _sql.extremes(rows.relation, rows.columns)).to_batches()
