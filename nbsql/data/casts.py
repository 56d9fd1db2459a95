"""How a model reads a column, whatever type the column arrives in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from nbsql.cells import as_number, as_time
from nbsql.errors import ColumnError
from nbsql.sql import Column, Sql, Template, identifier

_sql = Template("data/casts")

RESERVED_PREFIX = "nb__"
"""Begins the name of every working column, so that none can be mistaken for the user's."""

Form = Literal["number", "count", "level", "text", "list", "map", "month", "weekday", "hour"]


@dataclass(frozen=True)
class Variable:
    """A working column: one step of a query defines it, and the next knows its row as `r`."""

    label: str
    expression: Sql

    @property
    def name(self) -> Sql:
        return identifier(RESERVED_PREFIX + self.label)

    @property
    def ref(self) -> Sql:
        return _sql.reference(self.name)

    def carried(self) -> "Variable":
        """The same column, passed on through a later step."""
        return Variable(self.label, self.ref)


@dataclass(frozen=True)
class Cast:
    """A training column, read in one form. Counting and scoring both start from these."""

    column: Column
    form: Form

    @property
    def label(self) -> str:
        return f"{self.column.name}:{self.form}"

    @property
    def ref(self) -> Sql:
        return _sql.reference(identifier(RESERVED_PREFIX + self.label))

    def of(self, cell: Sql, given: Column | None) -> Variable:
        """Read `cell`, whose type is that of `given`. A stored macro cannot know it: None."""
        if given:
            self._check(given)
        return Variable(self.label, self._expression(cell, given))

    def _expression(self, cell: Sql, given: Column | None) -> Sql:
        trained = self.column
        family = given.family if given else None
        if self.form == "level":
            return _sql.level(cell, trained.family, family)
        if self.form == "map":
            return _sql.map(cell, family == "map")
        if self.form in ("text", "list"):
            return _sql.text(cell) if self.form == "text" else _sql.list(cell)
        if trained.family == "time":
            return _sql.time(as_time(cell, trained, given), self.form)
        number = as_number(cell, trained, given)
        return _sql.not_negative(number, trained.name) if self.form == "count" else number

    def _check(self, given: Column) -> None:
        """Refuse, before anything runs, a type in which no value could be read."""
        trained = self.column
        shapes = {
            column.family if column.family in ("list", "map", "time") else "plain"
            for column in (trained, given)
        }
        readable = given.family in ("text", "enum") or self.form in ("level", "text")
        # An untyped column of NULLs reaches DuckDB as INTEGER or DOUBLE.
        if len(shapes) > 1 and not readable and given.family not in ("integer", "float"):
            raise ColumnError(
                f"Column {given.name!r} is {given.type}, but the model learnt it as "
                f"{trained.type}. Cast it in a query."
            )


def check_unreserved(columns: Sequence[Column]) -> None:
    """Refuse columns that could be mistaken for working ones."""
    for column in columns:
        if column.name.lower().startswith(RESERVED_PREFIX):
            raise ColumnError(
                f"Rename the column {column.name!r}: names that begin with {RESERVED_PREFIX} "
                "are reserved."
            )
