"""A Spark DataFrame's columns, as DuckDB will see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.types import to_arrow_type

from nbsql.errors import ColumnError, SourceError
from nbsql.sources import open_source
from nbsql.sql import Column, Session, find_column
from nbsql.sql.columns import fold_case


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

    def find(self, name: str, role: str = "feature") -> Column:
        """The one column of that name."""
        if sum(fold_case(column.name) == fold_case(name) for column in self.columns) > 1:
            raise ColumnError(f"The DataFrame has several columns named {name!r}. Keep only one.")
        return find_column(self.columns, name, role)

    def cell(self, name: str, role: str = "feature") -> Any:
        """A column as a Spark expression."""
        return functions.col(quoted(self.find(name, role).name))

    def only(self, names: Sequence[str]) -> DataFrame:
        """Some columns, under their numbers: `mapInArrow` cannot take names with dots."""
        return self.rows.select(*map(self.cell, names)).toDF(*numbered(names))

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


def _arrow_type(spark_type: Any) -> pa.DataType:
    try:
        return to_arrow_type(spark_type, timezone="UTC")
    except PySparkException:
        return pa.binary()  # No kind reads it unasked, so it is left out or passed through.
