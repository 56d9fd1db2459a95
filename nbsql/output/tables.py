"""A query's rows as a table in the database."""

from nbsql.errors import DatabaseError, NbsqlError, OutputError
from nbsql.sources.database import table_identifier
from nbsql.sources.paths import has_data_suffix
from nbsql.sql import Session, Sql, Template

_sql = Template("output/write")
_sources = Template("sources/relations")


def write_table(session: Session, query: Sql, table_name: str, *, overwrite: bool = False) -> None:
    """Create the table in one statement, so that a failure leaves the old one or none."""
    if not table_name.strip() or has_data_suffix(table_name):
        raise OutputError(f"{table_name!r} is no name for a table. To write a file, give -o.")
    table = table_identifier(table_name)
    if not overwrite and _exists(session, table):
        raise OutputError(
            f"The table {table_name!r} exists already. To replace it, give --overwrite "
            "(in Python, overwrite=True)."
        )
    if session.value(_sources.any_foreign_database()):
        # Writing to a SQLite file waits for ever on a query that is reading it.
        query = _sql.everything(session.scratch("staged", query))
    try:
        session.run(_sql.create_table(table, query, overwrite))
    except DatabaseError as error:
        if type(error) is not DatabaseError:  # A conflict keeps its class, for those who retry.
            raise
        raise OutputError(f"The table {table_name!r} cannot be written. {error}") from error


def _exists(session: Session, table: Sql) -> bool:
    """Asked beforehand, because a failed CREATE would abort the caller's transaction."""
    try:
        session.columns(_sql.everything(table))
    except NbsqlError:
        return False
    return True
