"""Tell what kind of source the caller gave, and open it."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbsql.errors import SourceError
from nbsql.sources import database, frames, paths
from nbsql.sources.file import File
from nbsql.sources.formats import open_file
from nbsql.sources.inference import Purpose
from nbsql.sources.source import Source
from nbsql.sql import Column, Session, Template

_sql = Template("sources/relations")


def open_source(
    session: Session,
    source: Any,
    expected: Sequence[Column] = (),
    *,
    labels: Collection[str] = (),
) -> Source:
    """Open a table, view, query, file, glob, folder, relation or data frame.

    The other arguments concern files of text. `expected` holds a model's columns, which are read
    by their training types. `labels` names columns whose spelling must survive.
    """
    opened = _open(session, source, Purpose(expected, labels))
    if session.setting("preserve_insertion_order"):
        return opened
    return replace(opened, relation=_sql.in_order(opened.relation), position=None, costly=True)


def _open(session: Session, source: Any, purpose: Purpose) -> Source:
    if isinstance(source, File):
        return open_file(session, source, purpose)
    if isinstance(source, os.PathLike):
        return open_file(session, File(source), purpose)
    if not isinstance(source, str):
        return frames.open_frame(session, source)
    if not source.strip():
        raise SourceError("The source is empty. Give a table, a query or a file.")

    if not _is_surely_file(source):
        is_query = database.looks_like_query(source)
        try:
            return (database.open_query if is_query else database.open_table)(session, source)
        except SourceError:
            if not names_file(source):
                raise
    return open_file(session, File(source), purpose)


def names_file(text: str) -> bool:
    """Whether the text is read as a file, where no table has that name."""
    is_path = not database.looks_like_query(text) and ("*" in text or Path(text).parent != Path())
    return _is_surely_file(text) or _exists(text) or is_path


def _is_surely_file(text: str) -> bool:
    if paths.has_data_suffix(text):
        return _exists(text) or not database.looks_like_query(text)
    return text == "-"


def _exists(text: str) -> bool:
    return os.path.exists(text)  # noqa: PTH110 - Path.exists raises on a long query
