"""Rewriting a file of models, since DuckDB leaves what it drops readable in the freed blocks."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import duckdb

from nbsql.errors import DatabaseError
from nbsql.sql import Session, Template
from nbsql.storage.macros import SCALAR_MACROS, TABLE_MACROS
from nbsql.storage.schema import ModelSchema, model_names
from nbsql.storage.writing import TABLES

_sql = Template("storage/compacting")
_tables = Template("storage/tables")
_relations = Template("sql/relations")

_PATIENCE_SECONDS = 10


def holds_only_models(session: Session) -> bool:
    """Whether everything in the current database is nbsql's own."""
    own: set[tuple[str, str]] = set()
    for name in model_names(session):
        schema = ModelSchema.of(session, name)
        further = session.value(_tables.weight_tables(schema))
        own.update((schema.name, m) for m in (*TABLES, *SCALAR_MACROS, *TABLE_MACROS, *further))
    return own.issuperset(session.rows(_sql.everything()))


def compact(file: Path) -> None:
    """Replace the contents of a closed database by a fresh copy. At every moment it is whole."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return _compact(file)
        except (DatabaseError, BlockingIOError) as error:
            is_busy = isinstance(error, BlockingIOError) or "locked" in str(error)
            if not is_busy or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def _compact(file: Path) -> None:
    path = file.resolve()
    folder = path.with_name(f".{path.name}.compacting")
    # A process loses its lock when it closes any handle on the file, so these close last.
    with path.open("r+b") as old, ExitStack() as stack:
        con = stack.enter_context(closing(duckdb.connect(config={"temp_directory": str(folder)})))
        session = Session(con)
        session.run(_relations.no_progress_bar())
        session.run(_sql.attach(str(path)))  # Read-only, so closing it removes nobody's log.
        _lock(old)
        if not os.path.samestat(os.fstat(old.fileno()), path.stat()):
            raise BlockingIOError("Another process is compacting it.")
        if any(Path(f"{name}.wal").exists() for name in (file, path)):
            raise DatabaseError("Another process has left changes in its log.")
        stack.enter_context(_private(folder))
        session.run(_sql.copy(str(folder / "new"), *session.rows(_sql.storage())[0]))
        _swap(path, old, folder)


def _swap(path: Path, old: BinaryIO, folder: Path) -> None:
    """The copy takes the name while the file itself is refilled, and so keeps links and owner."""
    draft, spare, owner = folder / "new", folder / "old", path.stat()
    with draft.open("r+b") as new:
        _lock(new)
        with suppress(PermissionError):
            os.chown(draft, owner.st_uid, owner.st_gid)
        shutil.copymode(path, draft)
        os.fsync(new.fileno())
        with suppress(OSError):  # Some file systems have no links to keep.
            spare.hardlink_to(path)
        _move(draft, path)
        # Whichever ends without a name is emptied: a process that has just opened it must fail,
        # not write where nobody will read.
        old.truncate(0)
        if spare.exists():
            shutil.copyfileobj(new, old)
            old.flush()
            os.fsync(old.fileno())
            _move(spare, path)
            new.truncate(0)


def _lock(file: BinaryIO) -> None:
    """The lock that DuckDB's writers take."""
    import fcntl

    fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _move(file: Path, to: Path) -> None:
    file.replace(to)
    folder = os.open(to.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


@contextmanager
def _private(folder: Path) -> Iterator[None]:
    shutil.rmtree(folder, ignore_errors=True)  # What a killed run left.
    folder.mkdir(0o700)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
