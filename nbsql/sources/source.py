"""What every kind of input becomes: rows that SQL can read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nbsql.errors import DataError
from nbsql.sql import Column, Sql, identifier
from nbsql.sql.columns import fold_case

MOST_ROWS_IN_ONE_GROUP = 1 << 20
"""A row group is read by one thread, and Parquet writers may put this many rows in one."""


@dataclass(frozen=True)
class Source:
    """Rows that can be scanned any number of times, always in the same order."""

    relation: Sql
    """Goes after FROM and takes an alias: a table's name, a table function or a subquery."""

    columns: tuple[Column, ...]

    position: Sql | None = None
    """A hidden column of `relation` that numbers the rows uniquely and in order, if it has one.
    Unlike `row_number()`, it keeps a scan parallel."""

    parsed: Mapping[str, Sql] = field(default_factory=dict)
    """For columns that pass through as written, the expression that gives the value meant."""

    absent: frozenset[str] = frozenset()
    """Columns that were not given at all. They read as NULL, but are no evidence."""

    costly: bool = False
    """Each scan parses text or runs a query, so several scans are better made on a copy."""

    rows: int | None = None
    """About how many, where that is cheap to know. It only chooses between shapes of a query."""

    row_groups: int | None = None
    """So many threads can share a scan, if that is known. It too only chooses between shapes."""

    files: tuple[Path, ...] = ()
    """The user's files behind the rows, which no output may overwrite."""

    doubts: Mapping[str, str] = field(default_factory=dict)
    """Columns left as text because their meaning is unclear, each with the reason and the fix.
    They stop only a job that uses them."""

    left_out: Mapping[str, str] = field(default_factory=dict)
    """Columns that are no features unless asked for, each with the reason."""

    is_copy: bool = False
    """Whether only this process can read the rows, as of a data frame or a mended file."""

    is_delimited: bool = False

    levels: frozenset[str] = frozenset()
    """Columns that are declared categorical, whatever their type."""

    def has(self, name: str) -> bool:
        return any(fold_case(column.name) == fold_case(name) for column in self.columns)

    def value(self, column: Column) -> Sql:
        """The expression that a model reads for this column."""
        if column.name in self.doubts:
            raise DataError(self.doubts[column.name])
        return self.parsed.get(column.name) or identifier(column.name)
