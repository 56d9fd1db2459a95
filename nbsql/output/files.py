"""A query's rows as a file."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from nbsql.errors import DatabaseError, OutputError
from nbsql.output.replacing import PathLike, replacing
from nbsql.sql import Session, Sql, Template

_sql = Template("output/write")

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}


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
    name = os.fspath(path).lower()
    gzip = name.endswith(".gz")
    format = _FORMATS.get(Path(name.removesuffix(".gz")).suffix)
    if format is None or (gzip and format == "parquet"):
        raise OutputError(
            f"The name {path} gives no format. End it in .csv, .tsv, .json or .jsonl, with or "
            "without .gz, or in .parquet."
        )
    with replacing(path, overwrite=overwrite, inputs=inputs) as draft:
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
        elif format != "parquet" and column.type in ("FLOAT", "DOUBLE"):
            changed[column.name] = _sql.finite(column.name)
    rows = _sql.with_changes(query, changed) if changed else query
    session.run(_sql.copy(rows, str(path), format, gzip))
