"""Labelled, weighted rows to learn from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from nbsql.data.casts import Cast, Variable
from nbsql.sql import Column, Session, Sql, Template, identifier
from nbsql.sql.columns import ColumnIndex

_sql = Template("data/rows")


@dataclass(frozen=True)
class WeightedRows:
    """Rows with their own columns, a class in `nb__class` and a weight in `nb__weight`."""

    session: Session
    relation: Sql
    columns: tuple[Column, ...]
    size: int
    weighted: bool = False

    numbered: bool = False
    """Whether `relation` has `nb__row`, which tells its rows apart."""

    def read(self, casts: Iterable[Cast], numbered: bool = False) -> Sql:
        """A relation of the class, the weight and each cast; and `nb__row` if asked for."""
        relation = self.with_row_numbers().relation if numbered else self.relation
        return _sql.read(relation, self.variables(casts), numbered)

    def variables(self, casts: Iterable[Cast]) -> list[Variable]:
        """The casts as working columns over these rows."""
        index = ColumnIndex(self.columns)
        given = {cast: index.find(cast.column.name, "feature") for cast in casts}
        return [
            cast.of(identifier(column.name), column, to_group=True)
            for cast, column in given.items()
        ]

    def with_row_numbers(self) -> "WeightedRows":
        if self.numbered:
            return self
        return replace(self, relation=_sql.numbered(self.relation), numbered=True)

    def sample(self, size: int, columns: Iterable[Column] | None = None) -> "WeightedRows":
        """About `size` rows, drawn at random but the same on every run. Files are often sorted."""
        if self.size <= size:
            return self
        kept = self.columns if columns is None else tuple(dict.fromkeys(columns))
        query = _sql.sample(self.with_row_numbers().relation, kept, size / self.size)
        table = self.session.scratch("sample", query)
        return WeightedRows(self.session, table, kept, size, self.weighted, numbered=True)
