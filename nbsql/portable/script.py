"""A model as a SQL script: the statements that `save` would run, with the statistics inline."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from nbsql.data import Statistics, label_type
from nbsql.model import Model
from nbsql.portable.statistics import COLUMNS
from nbsql.sql import Session, Sql, Template, identifier
from nbsql.storage import Home, read_record, save
from nbsql.storage.writing import TABLES

_sql = Template("portable/script")
_catalog = Template("storage/catalog")


class _Anywhere(Home):
    """A place in whichever database runs the script, which enters the model's schema first.

    `schema.table` would be ambiguous in a database that is named like the schema.
    """

    def member(self, name: str) -> Sql:
        return identifier(name)

    def exists(self, session: Session) -> bool:
        return False


class _Rehearsal(Session):
    """Reads as usual, but notes down the statements that would change stored data."""

    def __init__(self, con: Any) -> None:
        super().__init__(con)
        self.writes: list[Sql] = []
        self._noting = False

    def run(self, statement: Sql) -> None:
        if self._noting:
            self.writes.append(statement)
        else:
            super().run(statement)

    @contextmanager
    def writing(self) -> Iterator[None]:
        self._noting = True
        try:
            yield
        finally:
            self._noting = False


def write_script(model: Model, file: IO[bytes]) -> None:
    home = _Anywhere("", model.name)
    session = _Rehearsal(model.con)
    with session, session.transaction():
        record = read_record(session, model.home)
        # The script gives its temporary tables the names of these, so one SQL reads both.
        copies, contents = {}, {}
        for table, columns in COLUMNS.items():
            stored = getattr(model.home.statistics, table)
            copy = copies[table] = session.scratch(table, _sql.everything(stored))
            [lists] = session.rows(_sql.as_lists(copy, columns))
            contents[copy] = _sql.from_lists(columns, lists, label_type(record.plan.target))
        save(session, home, record.plan, Statistics(**copies), record.history)
    writes = [write for write in session.writes if write != _catalog.create_schema(home)]
    script = _sql.script(home, str(identifier(home.schema)), TABLES, contents, writes)
    file.write(script.encode() + b"\n")
