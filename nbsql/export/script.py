"""A model as a SQL script: the statements that would save it, with its rows written out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import IO

from nbsql.data import Statistics
from nbsql.smoothing import smooth
from nbsql.sql import Session, Sql, Template, identifier
from nbsql.storage import Metadata, StoredModel
from nbsql.storage.writing import TABLES, statements, views_for_macros

_sql = Template("export/script")
_relations = Template("sql/relations")

# More are written as lists, which DuckDB parses far faster.
_MOST_ROWS_AS_VALUES = 200


def write_script(stored: StoredModel, file: IO[bytes]) -> None:
    schema = replace(stored.schema, database=None)
    with stored.session() as session, session.transaction():
        stored.refresh(session)
        scorer, old = stored.scorer(session), stored.metadata
        relations = vars(stored.statistics)
        statistics = Statistics(**{n: _written_out(session, relations[n]) for n in relations})
        in_script = Statistics.read(schema.member, scorer.classes.stored_type)
        tables = smooth(session, old.plan, stored.statistics, scorer.classes, in_script)
        for name, relation in scorer.tables.items():
            if session.count(relation) <= _MOST_ROWS_AS_VALUES:  # Else the script works it out.
                tables[name] = _written_out(session, relation)
    metadata = Metadata(
        old.plan, old.history, old.stamp, views_for_macros(schema, scorer, old.stamp)
    )
    writes = statements(schema, metadata, statistics, tables, scorer)
    script = _sql.script(schema, str(identifier(schema.name)), TABLES, writes)
    file.write(script.encode() + b"\n")


def _written_out(session: Session, relation: Sql) -> Sql:
    """A relation as a literal. A double's text is the shortest that reads back the same."""
    columns = session.columns(_relations.everything(relation))
    types = [Sql(column.type) for column in columns]  # DuckDB's spelling, of our own tables.
    rows = session.rows(_sql.as_texts(relation, columns))
    if 0 < len(rows) <= _MOST_ROWS_AS_VALUES:
        return _sql.values(columns, types, rows)
    lists = map(_compressed, zip(*rows, strict=True) if rows else [() for _ in columns])
    return _sql.lists(columns, types, list(lists))


def _compressed(cells: Sequence[str | None]) -> tuple[Iterable[str | None], list[int] | None]:
    """The distinct cells and each row's number among them, if they repeat; else the cells."""
    numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells), 1)}
    if len(numbers) >= 0.6 * len(cells):
        return cells, None
    return numbers, [numbers[cell] for cell in cells] if len(numbers) > 1 else []
