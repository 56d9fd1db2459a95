"""Columns, and the families of DuckDB types that nbsql tells apart."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import Literal

from nbsql.errors import ColumnError, suggestion

Family = Literal["text", "enum", "boolean", "integer", "float", "time", "list", "map", "other"]

SPARSE_ROW = "STRUCT(nb__key BIGINT, nb__value DOUBLE)[]"
"""A map that comes as its entries, since DuckDB checks a MAP's keys for repeats at every scan."""

FAMILIES: dict[Family, str] = {
    "map": rf"MAP\(.*\)|{re.escape(SPARSE_ROW)}",
    "list": r".*\[\d*\]",
    "enum": r"ENUM\(.*",
    "text": r"VARCHAR.*|UUID",
    "boolean": r"BOOLEAN",
    "integer": r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)",
    "float": r"FLOAT|DOUBLE|DECIMAL.*",
    "time": r"DATE|TIME|TIMESTAMP.*",
}


@dataclass(frozen=True)
class Column:
    """A column's name and its type as DuckDB spells it."""

    name: str
    type: str

    notation: str = field(default="", compare=False)
    """How a file spelt its numbers or times. A model stores it; `nbsql.cells` gives it meaning."""

    @property
    def family(self) -> Family:
        return _family(self.type)


@lru_cache(256)
def _family(type: str) -> Family:
    matching = (
        each for each, pattern in FAMILIES.items() if re.fullmatch(pattern, type, re.DOTALL)
    )
    return next(matching, "other")


def fold_case(name: str) -> bytes:
    """What DuckDB compares when it matches names: it ignores ASCII case and no other."""
    return name.encode().lower()


def fresh_name(wanted: str, taken: set[bytes], longest: int | None = None) -> str:
    """The name, numbered if it is taken in any case, and cut to so many bytes. It is then taken."""
    for number in count(1):
        suffix = f"_{number}" if number > 1 else ""
        name = wanted.encode()[: longest and longest - len(suffix)].decode(errors="ignore") + suffix
        if fold_case(name) not in taken:
            break
    taken.add(fold_case(name))
    return name


class ColumnIndex:
    """Columns by name, for finding many."""

    def __init__(self, columns: Iterable[Column]) -> None:
        self._columns = list(columns)
        self._by_name = {fold_case(column.name): column for column in reversed(self._columns)}

    def find(self, name: str, role: str = "column", place: str = "source") -> Column:
        """The column of that name, or an error that says what it was wanted for."""
        if column := self._by_name.get(fold_case(str(name))):
            return column
        hint = suggestion(str(name), (column.name for column in self._columns))
        raise ColumnError(f"The {role} {name!r} is not in the {place}. {hint}")


def find_column(
    columns: Iterable[Column], name: str, role: str = "column", place: str = "source"
) -> Column:
    return ColumnIndex(columns).find(name, role, place)
