"""DuckDB relations, and pandas, Polars and Arrow objects."""

from typing import Any

from nbsql.errors import NbsqlError, SourceError
from nbsql.sources.source import Source
from nbsql.sql import Session, Template

_sql = Template("sources/relations")

# Told by name, so that none of these libraries is imported for a user of another.
_IN_MEMORY = {"DataFrame", "Table", "RecordBatch"}
_COMPUTED = {"DuckDBPyRelation", "Dataset"}
_LOADERS = {"LazyFrame": "collect", "RecordBatchReader": "read_all", "Scanner": "to_table"}


def open_frame(session: Session, frame: Any) -> Source:
    classes = {base.__name__ for base in type(frame).__mro__}
    if loaded_once := classes & _LOADERS.keys():
        # A second scan of these would give no rows, or the rows in another order.
        return open_frame(session, getattr(frame, _LOADERS[loaded_once.pop()])())
    if not classes & (_IN_MEMORY | _COMPUTED):
        if "Series" in classes or not hasattr(frame, "__arrow_c_stream__"):
            raise SourceError(
                f"A {type(frame).__name__} cannot be a source. Give a table's name, a query, a "
                "file, a DuckDB relation, or a pandas, Polars or Arrow table."
            )
        import pyarrow

        return open_frame(session, pyarrow.table(frame))
    relation = session.expose(frame)
    try:
        columns = session.columns(_sql.everything(relation))
    except NbsqlError as error:
        raise SourceError(f"The {type(frame).__name__} cannot be read. {error}") from error
    costly = bool(classes & _COMPUTED)
    return Source(relation, tuple(columns), costly=costly, rows=None if costly else len(frame))
