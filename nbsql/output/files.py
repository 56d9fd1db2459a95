"""A query's rows as a file."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import duckdb

from nbsql.errors import DatabaseError, OutputError
from nbsql.output.replacing import PathLike, replacing
from nbsql.output.workbook import write_workbook
from nbsql.sql import Session, Sql, Template, identifier

_sql = Template("output/write")

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}


def file_format(path: PathLike) -> str:
    """The format that the extension names."""
    name = os.fspath(path).lower()
    format = _FORMATS.get(Path(name.removesuffix(".gz")).suffix)
    if format is None or name.endswith((".parquet.gz", ".xlsx.gz")):
        raise OutputError(
            f"The name {path} gives no format. End it in .csv, .tsv, .json or .jsonl, with or "
            "without .gz, or in .parquet or .xlsx."
        )
    return format


def write_file(
    session: Session,
    query: Sql,
    path: PathLike,
    *,
    overwrite: bool = False,
    inputs: Iterable[PathLike] = (),
    generated: Collection[str] = (),
) -> None:
    """Write in the format that the extension names.

    `generated` names the columns whose text nbsql put there, which must not run as a formula.
    """
    format, gzip = file_format(path), os.fspath(path).lower().endswith(".gz")
    with replacing(path, overwrite=overwrite, inputs=inputs) as draft:
        if format == "xlsx":
            write_workbook(session, query, draft)
            return
        try:
            copy_to(session, query, draft, format, generated, gzip=gzip)
        except DatabaseError as error:
            if draft.name not in str(error):
                raise
            raise OutputError(str(error).replace(str(draft), os.fspath(path))) from error


def copy_to(
    session: Session,
    query: Sql,
    path: Path,
    format: str,
    generated: Collection[str],
    *,
    gzip: bool = False,
) -> None:
    """Let DuckDB write the rows straight to `path`."""
    changed = {}
    for column in session.columns(query):
        if format in ("csv", "tsv"):
            if column.name in generated and column.family in ("text", "enum"):
                changed[column.name] = _sql.never_a_formula(column.name)
        elif format != "parquet" and re.search("FLOAT|DOUBLE", column.type):
            changed[column.name] = _finite(identifier(column.name), duckdb.sqltype(column.type))
    rows = _sql.with_changes(query, changed) if changed else query
    session.run(_sql.copy(rows, str(path), format, gzip))


def _finite(value: Sql, type: Any, depth: int = 0) -> Sql:
    """With NULL for every NaN and infinity, however deep in lists, maps and structs."""
    item = identifier(f"nb__item_{depth}")
    match type.id:
        case "float" | "double":
            return _sql.finite(value)
        case "list" | "array":
            return _sql.each(value, item, _finite(item, type.children[0][1], depth + 1))
        case "map":
            return _sql.each_value(value, item, _finite(item, type.children[1][1], depth + 1))
        case "struct" if all(name for name, _ in type.children):
            fields = {n: _finite(_sql.field(value, n), child, depth) for n, child in type.children}
            return _sql.struct(value, fields)
    return value
