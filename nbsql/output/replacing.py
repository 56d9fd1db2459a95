"""Put a file in place whole, and never over something that the user would miss."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nbsql.errors import OutputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(
    path: PathLike, *, overwrite: bool = False, inputs: Iterable[PathLike] = ()
) -> Iterator[Path]:
    """Yield an empty file beside `path`, which takes its place if the block succeeds."""
    target, inputs = Path(os.path.realpath(Path(path).expanduser())), list(inputs)
    draft = target.parent / f".nbsql-{uuid.uuid4().hex[:12]}{target.suffix}"
    try:
        _check_target(target, os.fspath(path), overwrite, inputs)
        draft.touch()
        if target.exists():  # Before any data is in it: a private file stays private.
            shutil.copymode(target, draft)
        yield draft
        _check_target(target, os.fspath(path), overwrite, inputs)  # Writing may have taken long.
        draft.replace(target)
    except OSError as error:
        raise OutputError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _check_target(target: Path, name: str, overwrite: bool, inputs: Iterable[PathLike]) -> None:
    if not target.parent.is_dir():
        raise OutputError(f"{name} cannot be written: there is no folder {target.parent}.")
    if not target.exists():
        return
    if not target.is_file():
        raise OutputError(f"{name} is a folder or a device. Give a file's name.")
    if any(Path(read).exists() and target.samefile(read) for read in inputs):
        raise OutputError(f"{name} is an input of this job. Write to another file.")
    if is_database(target):
        raise OutputError(f"{name} is a DuckDB database. Write to another file.")
    if not overwrite:
        raise OutputError(
            f"{name} exists already. To replace it, give --overwrite (in Python, overwrite=True)."
        )


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(20)
    return header[8:12] == b"DUCK" and b"\0" in header[12:]
