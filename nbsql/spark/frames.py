"""A Spark DataFrame's columns, as DuckDB will see them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import BinaryType, StructField, StructType

from nbsql.errors import ColumnError, SourceError
from nbsql.sources import open_source
from nbsql.spark.cluster import Task
from nbsql.sql import Column, Session, find_column
from nbsql.sql.columns import fold_case

_OUTPUTS = "nb__outputs"
_SEVERAL = "The DataFrame has several columns named {!r}. Keep only one."
# Older releases of Spark lack this argument, and always mean UTC.
_IN_UTC = {"timezone": "UTC"} if "timezone" in signature(to_arrow_type).parameters else {}


@dataclass(frozen=True)
class Frame:
    """Spark's rows, with DuckDB's names for their types."""

    rows: DataFrame
    columns: tuple[Column, ...]
    types: tuple[pa.DataType, ...]

    @classmethod
    def of(cls, session: Session, rows: Any) -> "Frame":
        """Read the schema. No job runs."""
        if not isinstance(rows, DataFrame):
            raise SourceError(
                f"Expected a Spark DataFrame, not {type(rows).__module__}.{type(rows).__name__}. "
                "Make one with spark.table(...) or spark.read."
            )
        if not rows.columns:
            raise SourceError("The DataFrame has no columns.")
        types = [_arrow_type(field.dataType) for field in rows.schema]
        empty = pa.schema(zip(numbered(types), types, strict=True)).empty_table()
        seen = zip(rows.columns, open_source(session, empty).columns, strict=True)
        return cls(rows, tuple(Column(name, column.type) for name, column in seen), tuple(types))

    @cached_property
    def ambiguous(self) -> dict[str, str]:
        """The names that several columns share, as after a join, each with what to tell a user."""
        uses = Counter(fold_case(column.name) for column in self.columns)
        return {
            column.name: _SEVERAL.format(column.name)
            for column in self.columns
            if uses[fold_case(column.name)] > 1
        }

    def find(self, name: str, role: str = "feature") -> Column:
        """The one column of that name."""
        column = find_column(self.columns, name, role)
        if column.name in self.ambiguous:
            raise ColumnError(_SEVERAL.format(name))
        return column

    def cell(self, name: str, role: str = "feature") -> Any:
        """A column as a Spark expression."""
        return functions.col(quoted(self.find(name, role).name))

    def only(self, names: Sequence[str]) -> DataFrame:
        """Some columns, under their numbers: `mapInArrow` cannot take names with dots."""
        return self.rows.select(*map(self.cell, names)).toDF(*numbered(names))

    def extended(self, names: Sequence[str], run: Task, outputs: Any) -> DataFrame:
        """With the fields of `outputs` added. `run` turns the named columns into such structs."""

        def nbsql_predict(batches: Iterator[tuple[pa.Array, ...]]) -> Iterator[pa.Array]:
            return run(batches)

        if hasattr(functions, "arrow_udf"):
            added = functions.arrow_udf(nbsql_predict, outputs)(*map(self.cell, names))
            rows = self.rows.select("*", added.alias(_OUTPUTS))
        else:
            rows = self._mapped(names, run, outputs)
        fields = [functions.col(_OUTPUTS)[name].alias(name) for name in outputs.names]
        return rows.select("*", *fields).drop(_OUTPUTS)

    def _mapped(self, names: Sequence[str], run: Task, outputs: Any) -> DataFrame:
        """Spark 4.0 has no `arrow_udf`, so every column goes through Python and back."""
        plain = self.rows.toDF(*numbered(self.columns))
        # A type that Arrow lacks, such as an interval of months, travels as text.
        foreign = {
            field.name: field.dataType
            for field, type in zip(plain.schema, self.types, strict=True)
            if type == pa.binary() and field.dataType != BinaryType()
        }
        plain = plain.withColumns({name: plain[name].cast("string") for name in foreign})
        task = _beside(run, [self.columns.index(self.find(name)) for name in names])
        rows = plain.mapInArrow(task, StructType([*plain.schema, StructField(_OUTPUTS, outputs)]))
        rows = rows.withColumns({name: rows[name].cast(type) for name, type in foreign.items()})
        return rows.toDF(*self.rows.columns, _OUTPUTS)

    def empty(self, names: Iterable[str]) -> pa.Table:
        """Some columns, with no rows."""
        types = dict(zip(self.columns, self.types, strict=True))
        return pa.schema((each.name, types[each]) for each in map(self.find, names)).empty_table()


def quoted(name: str) -> str:
    """A name in which Spark reads no dot or backtick as syntax."""
    return "`" + name.replace("`", "``") + "`"


def numbered(items: Sequence[object]) -> list[str]:
    """A plain column name for each item."""
    return [f"c{number}" for number in range(len(items))]


def _beside(run: Task, places: Sequence[int]) -> Task:
    """A task that holds whole rows until `run`, which cuts its own batches, has their outputs."""

    def task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        held = []

        def features() -> Iterator[tuple[pa.Array, ...]]:
            for batch in batches:
                held.append(batch)
                yield tuple(map(batch.column, places))

        for outputs in filter(len, run(features())):
            rows = pa.Table.from_batches(held)
            held[:] = rows.slice(len(outputs)).to_batches()
            yield from rows.slice(0, len(outputs)).append_column(_OUTPUTS, outputs).to_batches()

    return task


def _arrow_type(spark_type: Any) -> pa.DataType:
    try:
        return to_arrow_type(spark_type, **_IN_UTC)
    except PySparkException:
        return pa.binary()  # No kind reads it unasked, so it is left out or passed through.
