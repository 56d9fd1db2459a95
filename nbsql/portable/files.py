"""Exporting and importing, by path or as bytes."""

import io
import os
from pathlib import Path
from typing import Any

from nbsql.errors import SourceError
from nbsql.model import Model
from nbsql.output.replacing import PathLike, replacing
from nbsql.portable.archive import read_archive, write_archive
from nbsql.portable.script import write_script


def export_model(model: Model, path: PathLike, *, overwrite: bool = False) -> None:
    """Write a file for `import_model`; or, if `path` ends in .sql, a script for any DuckDB."""
    write = write_script if _is_script(path) else write_archive
    with replacing(path, overwrite=overwrite) as draft, draft.open("wb") as file:
        write(model, file)


def import_model(
    con: Any,
    path: PathLike,
    name: str | None = None,
    *,
    replace: bool = False,
    database: str | None = None,
) -> Model:
    """Store an exported model, by default under the name it had. No SQL in the file is run."""
    if _is_script(path):
        raise SourceError(
            f"{path} is a SQL script, and import never runs one. If you trust it, run it in "
            "DuckDB. Otherwise export the model to a name such as model.nbsql."
        )
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise SourceError(f"{path} cannot be read: {error.strerror or error}.") from error
    with file:
        return read_archive(con, file, os.fspath(path), name, replace, database)


def to_bytes(model: Model) -> bytes:
    """What `export_model` would write."""
    file = io.BytesIO()
    write_archive(model, file)
    return file.getvalue()


def from_bytes(
    con: Any,
    data: bytes,
    name: str | None = None,
    *,
    replace: bool = False,
    database: str | None = None,
) -> Model:
    """As `import_model`, from what `to_bytes` gave."""
    return read_archive(con, io.BytesIO(data), "The data", name, replace, database)


def _is_script(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".sql"
