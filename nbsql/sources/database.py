"""Tables, views and queries. They are only bound, never run, so a mistake harms no transaction."""

import math
import re
from contextlib import suppress

import duckdb

from nbsql.errors import NbsqlError, SourceError
from nbsql.sources.source import Source
from nbsql.sql import Session, Sql, Template, identifier
from nbsql.sql.columns import fold_case

_ROWS_PER_GROUP = 122_880

_sql = Template("sources/relations")

_QUERY_START = re.compile(
    r"(\s|\(|--[^\n]*\n|/\*([^*]|\*(?!/))*\*/)*"
    r"(select|from|with|values|unpivot|insert|update|delete|create|drop|alter|copy)[\s(*'\"]",
    re.IGNORECASE,
)
_NAME_PART = r'"(?:[^"]|"")+"|[^."]+'


def looks_like_query(text: str) -> bool:
    return _QUERY_START.match(text) is not None


def open_query(session: Session, text: str) -> Source:
    try:
        statements = duckdb.extract_statements(text)
    except duckdb.Error as error:
        with suppress(SourceError):  # Such as a table named "with tax".
            return open_table(session, text)
        raise SourceError(f"The query cannot be read. {error}") from error
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise SourceError("A query used as a source must be one SELECT statement.")
    relation = _sql.subquery(Sql(_without_semicolons(text)))
    try:
        return Source(relation, tuple(session.columns(_sql.everything(relation))), costly=True)
    except NbsqlError as error:
        with suppress(SourceError):
            return open_table(session, text)
        raise SourceError(f"The query cannot be read. {error}") from error


def open_table(session: Session, name: str) -> Source:
    problems = []
    for table in dict.fromkeys([table_identifier(name), identifier(name)]):
        try:
            columns = tuple(session.columns(_sql.everything(table)))
        except NbsqlError as error:
            problems.append(error)
            continue
        if any(fold_case(column.name) == b"rowid" for column in columns):
            return Source(table, columns)
        if not _is_stored_here(session, table):
            return Source(table, columns, costly=True)
        # Deleted and uncommitted rows leave gaps in rowid, which would change folds and samples.
        [(rows, last)] = session.rows(_sql.last_row(table))
        position, groups = identifier("rowid") if last == rows - 1 else None, rows / _ROWS_PER_GROUP
        return Source(table, columns, position, rows=rows, row_groups=math.ceil(groups))
    raise SourceError(f"No table, view or file {name!r} can be read. {problems[0]}")


def _is_stored_here(session: Session, table: Sql) -> bool:
    """False for a view, and for a table of PostgreSQL or SQLite, whose rowid is no position."""
    try:
        session.columns(_sql.last_row(table))
        if not session.value(_sql.any_foreign_database()):
            return True
        session.columns(_sql.segments(str(table)))
    except NbsqlError:
        return False
    return bool(session.rows(_sql.segments(str(table))))


def table_identifier(name: str) -> Sql:
    """A table's name as a user types it: `sales`, `main.sales`, `my sales` or `"a.b".c`."""
    if not re.fullmatch(rf"({_NAME_PART})(\.({_NAME_PART})){{0,2}}", name):
        return identifier(name)
    parts = re.findall(_NAME_PART, name)
    return identifier(*(p[1:-1].replace('""', '"') if p[0] == '"' else p for p in parts))


def _without_semicolons(query: str) -> str:
    """Blank out the semicolons that end a statement, but none in a string or a comment."""
    encoded = bytearray(query.encode())  # Tokens are placed by byte.
    for start, _ in duckdb.tokenize(query):
        if encoded[start : start + 1] == b";":
            encoded[start] = ord(" ")
    return encoded.decode().strip()
