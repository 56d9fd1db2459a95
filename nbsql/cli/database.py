"""The --db file: opened no further than a command needs, and never left behind empty."""

import logging
import os
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

import duckdb

import nbsql
from nbsql.cli.console import console
from nbsql.cli.framework import Given, startup
from nbsql.errors import DatabaseError, ModelError, ModelNotFoundError, listing
from nbsql.model import Model
from nbsql.output.replacing import is_database
from nbsql.sources.paths import private_file
from nbsql.sql import Session, Template, identifier
from nbsql.sql.interrupts import interruptible
from nbsql.storage.compacting import compact, holds_only_models

_sql = Template("cli/database")
_log = logging.getLogger("nbsql")

Access = Literal["read", "write", "create"]

MEMORY = "memory"
"""The database, beside the file's, for a model that is not to be kept."""

# The oldest storage that holds our macros. DuckDB 1.5 cannot open what 2.x writes by default.
_STORAGE_VERSION = "v1.4.0"


@contextmanager
def connect(file: str | None, access: Access = "read") -> Iterator[Any]:
    """A connection whose current database is the file, or with None only memory."""
    path = Path(file or "").expanduser().absolute()
    is_new = file is not None and not path.exists()
    if file is not None:
        _check(path, file, access)
    # Spill beside a database that is written, as DuckDB does. Its folder may otherwise be closed.
    spill = f"{path}.tmp" if file and access != "read" else str(private_file())
    is_unused = False
    try:
        with closing(duckdb.connect(config={"temp_directory": spill})) as con, _watched(con):
            session, further = Session(con), None
            if startup().is_due:  # Before the file is in use, so that nothing of it lands there.
                startup().run(con)
                further = session.value(_sql.search_path())
            if file is not None:
                version = _STORAGE_VERSION if is_new else None
                session.run(_sql.attach(str(path), _alias(path), access == "read", version))
                is_unused = is_new
                if further:
                    session.run(_sql.search_also(f"{identifier(_alias(path), 'main')},{further}"))
            yield con
            is_unused = is_unused and not session.value(_sql.has_tables())
    finally:
        if is_unused:
            path.unlink(missing_ok=True)
            Path(f"{path}.wal").unlink(missing_ok=True)


@contextmanager
def erasing(file: str, insist: bool = False) -> Iterator[Any]:
    """As `connect` to write; afterwards, no byte of what was removed is left in the file."""
    with connect(file, "write") as con:
        yield con
        can_compact = os.name == "posix" and holds_only_models(Session(con))
    if not can_compact:
        why = "holds more than models" if os.name == "posix" else "cannot be compacted on Windows"
        message = (
            f"{file} {why}, so what was removed stays readable in its freed blocks. To erase "
            "that, COPY FROM DATABASE to a new file, and delete the old one."
        )
        if insist:
            raise DatabaseError(message)
        _log.warning("%s", message)
        return
    console.step = "Compacting the file"
    try:
        compact(Path(file).expanduser().absolute())
    except (DatabaseError, OSError) as error:
        raise DatabaseError(
            f"Every change is stored, but what was removed may still be readable in {file}. "
            f"Run nbsql compact once this is mended: {error}"
        ) from error


@contextmanager
def open_model(store: Given, access: Access = "read") -> Iterator[Model]:
    """The model that --db and --model name."""
    with connect(store["db"], access) as con:
        yield choose_model(con, store)


@contextmanager
def other_model(con: Any, store: Given, name: str | None, file: str | None) -> Iterator[Model]:
    """A second model, from `file` if that is given and is another than --db."""
    path, own = (Path(each).expanduser().resolve() for each in (file or store["db"], store["db"]))
    if path == own:
        yield choose_model(con, {"db": store["db"], "model": name})
    else:
        with open_model({"db": file, "model": name}) as model:
            console.con = con
            yield model


def choose_model(con: Any, store: Given, besides: Collection[str] = ()) -> Model:
    """The model named, or else the only one."""
    if store.get("model") is not None:
        return nbsql.load(con, store["model"])
    names = [name for name in nbsql.models(con) if name not in besides]
    if not names:
        other = "other " if besides else ""
        raise ModelNotFoundError(f"{store['db']} holds no {other}model. Make one with nbsql fit.")
    if len(names) > 1:
        raise ModelError(f"{store['db']} holds {listing(names)}. Choose one with --model.")
    return nbsql.load(con, names[0])


def _check(path: Path, name: str, access: Access) -> None:
    if path.exists():
        # DuckDB would open a CSV file as a view in memory, and a model saved there would be lost.
        if not (path.is_file() and is_database(path)):
            raise DatabaseError(f"{name} is not a DuckDB database. Give another with --db.")
    elif access != "create":
        raise DatabaseError(
            f"There is no database {name}. Name one with --db, or make it with nbsql fit."
        )
    elif not path.parent.is_dir():
        raise DatabaseError(f"{name} cannot be created: there is no folder {path.parent}.")


def _alias(path: Path) -> str:
    """The name DuckDB gives the file, so that queries and views can use it, unless it is taken."""
    name = path.name.lstrip(".").split(".")[0]
    is_taken = name.lower() in ("", MEMORY, "main", "system", "temp")
    return f"{name}_db" if is_taken or name.lower().startswith("nb_") else name


@contextmanager
def _watched(con: Any) -> Iterator[None]:
    """Measured for the progress line, and stopped by Ctrl-C."""
    Session(con).run(_sql.measure_progress(console.shows_progress))
    console.con = con
    try:
        with interruptible(con):
            yield
    finally:
        console.con = None
