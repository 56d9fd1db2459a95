"""What every kind of input becomes: rows that SQL can read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nbsql.sql import Column, Sql, identifier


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

    def value(self, column: Column) -> Sql:
        """The expression that a model reads for this column."""
        return self.parsed.get(column.name) or identifier(column.name)
