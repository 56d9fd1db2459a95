"""Importing what `Model.export` wrote or `nb_fit` made, and an export without a file."""

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbsql.errors import SourceError
from nbsql.export import is_script, read_archive, write_archive
from nbsql.model import Model
from nbsql.output.replacing import PathLike
from nbsql.standalone import adopt_table
from nbsql.storage import stored_model


def import_model(
    con: Any,
    path: PathLike,
    name: str | None = None,
    *,
    replace: bool = False,
    database: str | None = None,
) -> Model:
    """Store an exported model, by default under the name it had. No SQL in the file is run.

    Where there is no such file, `path` may name a table that the macro `nb_fit` made.
    """
    if is_script(path):
        raise SourceError(
            f"{path} is a SQL script, and import never runs one. If you trust it, run it in "
            "DuckDB. Otherwise export the model to a name such as model.nbsql."
        )
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        reason = error.strerror or str(error)
        if isinstance(path, str) and isinstance(error, FileNotFoundError | IsADirectoryError):
            with suppress(SourceError):
                return Model(adopt_table(con, path, name, replace, database))
            reason += ", and no table has that name"
        raise SourceError(f"{path} cannot be read: {reason}.") from error
    with file:
        return Model(read_archive(con, file, os.fspath(path), name, replace, database))


def to_bytes(model: Model) -> bytes:
    """What `Model.export` would write."""
    file = io.BytesIO()
    write_archive(stored_model(model), file)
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
    return Model(read_archive(con, io.BytesIO(data), "The data", name, replace, database))
