"""Rows to score."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from nbsql.data import WeightedRows
from nbsql.data.casts import check_unreserved
from nbsql.errors import ColumnError, OptionError
from nbsql.sources import Source
from nbsql.sql import Column, Sql, Template, identifier, literal
from nbsql.sql.columns import ColumnIndex, fold_case
from nbsql.sql.fragments import RESERVED_PREFIX

_sql = Template("scoring/steps")


@dataclass(frozen=True)
class Input:
    """An opened source or, in a stored macro, a relation of unknown columns."""

    relation: Sql
    source: Source | None = None

    record: Sql | None = None
    """In a scalar macro, the struct that is the row."""

    is_ascii: bool = False
    """Whether every text is known to be."""

    defers: bool = False
    """In a table macro: whether the model's part stays text until it is called."""

    @classmethod
    def of(cls, source: Source) -> "Input":
        check_unreserved(source.columns)
        return cls(source.relation, source)

    @classmethod
    def of_training(cls, rows: WeightedRows, target: Column | None = None) -> "Input":
        """These keep their working columns. `target` reads as their class."""
        columns = (*rows.columns, *([target] if target else []))
        parsed = {target.name: identifier("nb__class")} if target else {}
        relation = _sql.renumbered(rows.relation) if rows.numbered else rows.relation
        return cls(relation, Source(relation, columns, parsed=parsed, rows=rows.size))

    @property
    def size(self) -> int | None:
        """About how many rows, if that is known."""
        return self.source.rows if self.source else None

    @property
    def groups(self) -> int | None:
        return self.source.row_groups if self.source else None

    @property
    def position(self) -> Sql | None:
        return self.source.position if self.source else None

    @property
    def can_be_split(self) -> bool:
        """Whether each column can be read by itself, beside the number of its row."""
        return bool(self.source and self.position and not self.source.parsed)

    def first(self, count: int) -> "Input":
        assert self.source
        relation = _sql.first(self.relation, count)
        size = min(count, self.size or count)
        source = replace(self.source, relation=relation, position=None, rows=size)
        return replace(self, relation=relation, source=source)

    def cell(self, trained: Column, role: str = "feature") -> tuple[Sql, Column | None]:
        """The expression for a training column, and its type here if that is known."""
        if self.record:
            return Sql(f"{self.record}[{literal(trained.name)}]"), None
        if self.source is None:
            return Sql(f"r.{identifier(trained.name)}"), None
        given = self.given(trained, role)
        return self.source.value(given), None if given.name in self.source.parsed else given

    def given(self, trained: Column, role: str = "feature") -> Column:
        return self._columns.find(trained.name, role)

    @property
    def names(self) -> list[str] | None:
        """The columns that pass through, if they are known."""
        if self.source is None:
            return None
        return [each.name for each in self.source.columns if each.name not in self.source.absent]

    @cached_property
    def _columns(self) -> ColumnIndex:
        return ColumnIndex(self.source.columns if self.source else ())


def check_free(outputs: Collection[str], kept: Collection[str] | None) -> None:
    """Refuse input columns named like outputs: DuckDB would rename one of the two unasked."""
    taken = set(map(fold_case, outputs))
    for name in kept or ():
        if fold_case(name) in taken:
            raise ColumnError(
                f"The source already has a column named {name!r}. Name the outputs "
                "differently with prefix= (--prefix), or leave that column out."
            )


def output_name(prefix: str, name: str) -> str:
    """An output column's name under the option `prefix`."""
    if not isinstance(prefix, str) or prefix.lower().startswith(RESERVED_PREFIX):
        raise OptionError(
            f"prefix must be text that does not begin with {RESERVED_PREFIX}, not {prefix!r}."
        )
    return prefix + name
