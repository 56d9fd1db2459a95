"""A command's arguments as rows."""

import glob
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from nbsql.cli.framework import Given
from nbsql.sources import File
from nbsql.sources.opening import names_file

_log = logging.getLogger("nbsql")


def as_source(text: str, reading: Given, verbatim: bool = False) -> Any:
    """What the library takes: with the flags for reading, if it is a file."""
    if names_file(text) and (reading or verbatim):
        return File(text, **reading, verbatim=verbatim)
    if reading:
        _log.warning("%r is no file, so the flags for reading files do not apply to it.", text)
    return text


def files_of(text: str | Mapping[str, str]) -> list[Path]:
    """The files on disk that a source names, which no output may replace."""
    if not (isinstance(text, str) and names_file(text)):
        return []
    return [Path(text), *map(Path, glob.glob(text, recursive=True))]  # noqa: PTH207


def database_for(sources: Iterable[str], store: Given) -> str | None:
    """The --db file, if it is there and any of the sources may be in it."""
    is_wanted = not all(map(names_file, sources))
    return store["db"] if is_wanted and Path(store["db"]).expanduser().exists() else None


def rows_to_score(source: str | Mapping[str, str], reading: Given, verbatim: bool) -> Any:
    """A source, or the one row that --set gives, in which an empty value is a missing one."""
    if isinstance(source, str):
        return as_source(source, reading, verbatim)
    return {name: text or None for name, text in source.items()}
