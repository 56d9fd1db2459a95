"""A model outside its database: as a file of data, or as a script for DuckDB or another engine."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from nbsql.checks import check_choice
from nbsql.errors import OptionError
from nbsql.export.archive import read_archive, write_archive
from nbsql.export.script import write_script
from nbsql.output.replacing import PathLike, replacing
from nbsql.storage import StoredModel

__all__ = ["export", "is_script", "read_archive", "write_archive"]


def export(
    stored: StoredModel,
    path: PathLike,
    overwrite: bool,
    dialect: str = "duckdb",
    source: str | None = None,
) -> None:
    write: Callable[..., None] = write_script if is_script(path) else write_archive
    if dialect != "duckdb":
        from nbsql.export.foreign import ENGINES, write_foreign_script  # Compiles their templates.

        check_choice("dialect", dialect, ["duckdb", *ENGINES])
        if not is_script(path):
            raise OptionError(f"A script for {dialect} needs a file name that ends in .sql.")
        write = partial(write_foreign_script, engine=ENGINES[dialect], source=source)
    elif source is not None:
        raise OptionError("source names a table in another database, so it needs a dialect.")
    with replacing(path, overwrite=overwrite) as draft, draft.open("wb") as file:
        write(stored, file)


def is_script(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".sql"
