"""DuckDB relations, and pandas, Polars and Arrow objects."""

from typing import Any

import duckdb

from nbsql.errors import DatabaseError, DataError, SourceError
from nbsql.sources.source import Source
from nbsql.sql import Session, Template
from nbsql.sql.session import translated_errors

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
    is_known = classes & (_IN_MEMORY | _COMPUTED)
    if not is_known and ("Series" in classes or not hasattr(frame, "__arrow_c_stream__")):
        raise SourceError(
            f"A {type(frame).__name__} cannot be a source. Give a table's name, a query, a "
            "file, a DuckDB relation, or a pandas, Polars or Arrow table."
        )
    dtypes = [dtype.name for dtype in frame.dtypes] if "NDFrame" in classes else []
    try:
        with translated_errors():
            if not is_known:
                import pyarrow

                frame = pyarrow.table(frame)
            elif "NDFrame" in classes:
                frame = _readable(session, frame)
        relation = session.expose(frame)
        columns = session.columns(_sql.everything(relation))
    except (DatabaseError, DataError) as error:
        raise SourceError(f"The {type(frame).__name__} cannot be read. {error}") from error
    costly = bool(classes & _COMPUTED)
    levels = frozenset(
        c.name for c, kind in zip(columns, dtypes, strict=False) if kind == "category"
    )
    rows = None if costly else len(frame)
    return Source(relation, tuple(columns), costly=costly, rows=rows, levels=levels, is_copy=True)


def _readable(session: Session, frame: Any) -> Any:
    """A pandas frame in types that DuckDB knows, and reads exactly."""
    from pandas.api.types import infer_dtype

    frame, has_objects = frame.copy(deep=False), False
    for place, dtype in enumerate(frame.dtypes):
        if dtype.name.startswith(("Sparse", "period", "interval", "complex", "category")):
            frame.isetitem(place, _plain(frame.iloc[:, place]))
        elif dtype.name == "object":
            has_objects |= infer_dtype(frame.iloc[:, place]) != "string"
    if not has_objects or len(frame) <= session.setting("pandas_analyze_sample"):
        return frame
    # DuckDB types Python objects from a sample, and rounds the others to fit.
    with duckdb.connect(config={"pandas_analyze_sample": len(frame)}) as thorough:
        exact = thorough.from_df(frame)
        return frame if exact.types == session.con.from_df(frame).types else exact.to_arrow_table()


def _plain(series: Any) -> Any:
    if series.dtype.name.startswith("Sparse"):
        return series.sparse.to_dense()
    if series.dtype.name.startswith("period"):
        return series.dt.to_timestamp()
    series = series.astype("category")
    is_foreign = series.cat.categories.dtype.name.startswith(("period", "interval", "complex"))
    return series.cat.rename_categories(str) if is_foreign else series
