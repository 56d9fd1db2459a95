"""A model outside its database: as a file of data, or as a standalone SQL script."""

from pathlib import Path

from nbsql.export.archive import read_archive, write_archive
from nbsql.export.script import write_script
from nbsql.output.replacing import PathLike, replacing
from nbsql.storage import StoredModel

__all__ = ["export", "is_script", "read_archive", "write_archive"]


def export(stored: StoredModel, path: PathLike, overwrite: bool) -> None:
    write = write_script if is_script(path) else write_archive
    with replacing(path, overwrite=overwrite) as draft, draft.open("wb") as file:
        write(stored, file)


def is_script(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".sql"
