"""How a model reads a column, whatever type the column arrives in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from nbsql.cells import as_number, as_time
from nbsql.errors import ColumnError
from nbsql.sql import Column, Sql, Template
from nbsql.sql.columns import SPARSE_ROW
from nbsql.sql.fragments import RESERVED_PREFIX, working_name

_sql = Template("data/casts")

Form = Literal["number", "count", "level", "text", "list", "map", "month", "weekday", "hour"]

_DATE_PARTS = {"month": "month", "weekday": "isodow", "hour": "hour"}
_NUMBERS = ("integer", "float")

# (trained, given): the pairs of families that spell one level differently.
_RETYPED = {
    ("text", "float"),
    *(("boolean", given) for given in ("text", *_NUMBERS)),
    *((trained, "boolean") for trained in _NUMBERS),
}


class Variable(NamedTuple):
    """A working column: one step of a query defines it, and the next knows its row as `r`."""

    label: str
    expression: Sql

    @property
    def name(self) -> Sql:
        return working_name(self.label)

    @property
    def ref(self) -> Sql:
        return Sql(f"r.{self.name}")


@dataclass(frozen=True)
class Cast:
    """A training column, read in one form. Counting and scoring both start from these."""

    column: Column
    form: Form

    @property
    def ref(self) -> Sql:
        return self._variable(Sql()).ref

    def of(self, cell: Sql, given: Column | None, to_group: bool = False) -> Variable:
        """Read `cell`, whose type is that of `given`. A stored macro cannot know it: None.

        A level is text, unless it is read `to_group` by and has a type that groups faster.
        """
        if given:
            self._check(given)
        return self._variable(self._expression(cell, given, to_group))

    def _variable(self, expression: Sql) -> Variable:
        return Variable(f"{self.form}_{self.column.name}", expression)

    def _expression(self, cell: Sql, given: Column | None, to_group: bool) -> Sql:
        trained = self.column
        family = given.family if given else None
        may_be_zoned = is_zoned(given or trained)
        if self.form == "level" and (trained.family, family) in _RETYPED:
            return _sql.retyped_level(cell, trained.family, family)
        if self.form == "level" and to_group and family in ("enum", "boolean", *_NUMBERS):
            return cell
        if self.form in ("level", "text"):
            return _sql.as_text(cell, may_be_zoned)
        if self.form == "map" and given and given.type == SPARSE_ROW:
            return _sql.sparse_entries(cell)
        if self.form == "map":
            return _sql.entries(cell, family == "map", may_be_zoned)
        if self.form == "list":
            return _sql.items(cell, may_be_zoned)
        if trained.family == "time":
            return _sql.time(as_time(cell, trained, given), _DATE_PARTS.get(self.form, "epoch"))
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
        if len(shapes) > 1 and not readable and given.family not in _NUMBERS:
            raise ColumnError(
                f"Column {given.name!r} is {given.type}, but the model learnt it as "
                f"{trained.type}. Cast it in a query."
            )


def is_zoned(column: Column) -> bool:
    """Whether DuckDB would spell its values in the caller's TimeZone."""
    return column.family != "enum" and "TIMESTAMP WITH TIME ZONE" in column.type


def check_unreserved(columns: Sequence[Column]) -> None:
    """Refuse columns that could be mistaken for working ones."""
    for column in columns:
        if column.name.lower().startswith(RESERVED_PREFIX):
            raise ColumnError(
                f"Rename the column {column.name!r}: names that begin with {RESERVED_PREFIX} "
                "are reserved."
            )
