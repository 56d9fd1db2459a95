"""What every task needs on an executor: a DuckDB of its own, and batches worth a query."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from tempfile import gettempdir
from typing import Any
from uuid import uuid4

import duckdb
import pyarrow as pa
from pyspark import TaskContext

from nbsql.planning import Roles, TrainingSet
from nbsql.sources import open_source
from nbsql.sql import Session, Sql, Template, identifier
from nbsql.sql.session import translated_errors

_sql = Template("spark/worker")
_relations = Template("sql/relations")

# Planning a query takes milliseconds, which is too long to spend on each of Spark's small batches.
_BATCH_ROWS = 500_000
_BATCH_BYTES = 64 << 20


@dataclass(frozen=True)
class Workspace:
    """What an executor's DuckDB must share with the driver's."""

    tables: Mapping[str, pa.Table] = field(default_factory=dict)

    @classmethod
    def of(cls, session: Session, relations: Mapping[str, Sql] | None = None) -> "Workspace":
        """With a copy of each relation, which becomes a table of that name."""
        tables = {
            name: fetch(session, _relations.everything(relation))
            for name, relation in (relations or {}).items()
        }
        return cls(tables)

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A database in memory that uses only the cores Spark gave this task."""
        task = TaskContext.get()
        spill = Path(gettempdir(), f"nbsql-{uuid4().hex}")
        con = duckdb.connect(
            config={"threads": task.cpus() if task else 1, "temp_directory": str(spill)}
        )
        with Session(con) as session:
            session.run(_relations.no_progress_bar())
            for name, table in self.tables.items():
                session.run(_sql.load(identifier(name), session.expose(table)))
        return con


@lru_cache(maxsize=2)
def unpacked(parcel: bytes) -> Any:
    """The task in a parcel. Spark reuses its workers, so what a task has loaded stays loaded."""
    return pickle.loads(parcel)


def gathered(batches: Iterable[pa.RecordBatch], most_rows: int = _BATCH_ROWS) -> Iterator[pa.Table]:
    """Small batches as larger ones of bounded size, none of them empty."""
    held, rows, size = [], 0, 0
    for batch in batches:
        held.append(batch)
        rows += batch.num_rows
        size += batch.get_total_buffer_size()
        if rows >= most_rows or size >= _BATCH_BYTES:
            yield pa.Table.from_batches(held)
            held, rows, size = [], 0, 0
    if rows:
        yield pa.Table.from_batches(held)


def read_batch(session: Session, roles: Roles, batch: pa.Table) -> TrainingSet:
    """A batch whose columns are those of the roles, in order."""
    return roles.read(session, open_source(session, batch.rename_columns(roles.names)))


def fetch(session: Session, query: Sql) -> pa.Table:
    """A query's result."""
    with translated_errors():
        return session.relation(query).to_arrow_table()
