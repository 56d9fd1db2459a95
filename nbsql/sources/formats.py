"""Open files of each format."""

import re
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import duckdb

from nbsql.errors import SourceError
from nbsql.sources import delimited, paths, workbook
from nbsql.sources.file import File, option
from nbsql.sources.paths import Format, Stored
from nbsql.sources.readings import Purpose
from nbsql.sources.source import Source
from nbsql.sources.text_rows import TextRows, UnreadableError, refusals, typed
from nbsql.sql import Session, Template, identifier
from nbsql.sql.columns import fold_case

_sql = Template("sources/relations")

_USUAL_ROW_BYTES = 50


def open_file(session: Session, options: File, purpose: Purpose) -> Source:
    try:
        files = paths.find(options)
        formats = {file.format() for file in files}
        if len(formats) > 1:
            raise SourceError(f"{options} matches files of several formats: {sorted(formats)}.")
        with _aside(session) as aside:
            source = _OPENERS[formats.pop()](aside, files, options, purpose)
            rows = (
                _size(files) // _USUAL_ROW_BYTES if source.costly else aside.count(source.relation)
            )
    except (OSError, EOFError, zlib.error) as error:
        raise SourceError(f"{options} cannot be read: {error}.") from error
    return replace(source, files=tuple(file.path for file in files), rows=rows)


@contextmanager
def _aside(session: Session) -> Iterator[Session]:
    """A second connection, so that a broken file cannot abort the caller's transaction."""
    with closing(getattr(session.con, "cursor", duckdb.connect)()) as con:
        yield Session(con)


def _open_parquet(session: Session, files: Sequence[Stored], options: File, _: Purpose) -> Source:
    relation = _sql.parquet([file.pattern for file in files])
    with refusals(options):
        columns = tuple(session.columns(_sql.everything(relation)))
    numbered = len(files) == 1 and all(fold_case(c.name) != b"file_row_number" for c in columns)
    return Source(relation, columns, identifier("file_row_number") if numbered else None)


def _open_delimited(
    session: Session, files: Sequence[Stored], options: File, purpose: Purpose
) -> Source:
    files = [file.as_text(options.encoding) for file in files]
    plain = [delimited.as_it_is(file, options, purpose.names) for file in files]
    sheets = [
        sheet or delimited.tidied(file, options, purpose.names)
        for file, sheet in zip(files, plain, strict=True)
    ]
    with suppress(UnreadableError):
        return _open_sheets(session, sheets, options, purpose)
    sheets = [
        delimited.tidied(file, options, purpose.names) if sheet.file is file else sheet
        for file, sheet in zip(files, sheets, strict=True)
    ]
    return _open_sheets(session, sheets, options, purpose)


def _open_workbook(
    session: Session, files: Sequence[Stored], options: File, purpose: Purpose
) -> Source:
    sheets = [workbook.sheet_of(file, options, purpose.names) for file in files]
    return _open_sheets(session, sheets, options, purpose)


def _open_sheets(
    session: Session, sheets: Sequence[delimited.Sheet], options: File, purpose: Purpose
) -> Source:
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    usual_decimal = None if sheets[0].delimiter == ";" else "."
    names, size = sheets[0].names, _size([sheet.file for sheet in sheets])
    rows = TextRows(delimited.cells(sheets), names, names, size, usual_decimal)
    return typed(session, rows, options, purpose)


def _open_json(
    session: Session, files: Sequence[Stored], options: File, purpose: Purpose
) -> Source:
    files = [_as_utf8(file.as_text(options.encoding)) for file in files]
    patterns, compression = [file.pattern for file in files], files[0].compression
    with refusals(options):
        found = session.columns(_sql.everything(_sql.json(patterns, compression, {})))
    # JSON has no such types: DuckDB guessed them, or found mixed values or none.
    guessed = [c.name for c in found if re.fullmatch('DATE|TIME.*|UUID|JSON|"NULL"', c.type)]
    expected = {fold_case(column.name): column.family for column in purpose.expected}
    # Strings that a model reads may hold numbers or dates; those that pass through stay strings.
    unsettled = [
        column.name
        for column in found
        if column.name in guessed
        or (column.family == "text" and (not expected or fold_case(column.name) in expected))
        or expected.get(fold_case(column.name)) == "text"
    ]
    types = {c.name: "VARCHAR" if c.name in unsettled else c.type for c in found}
    relation = _sql.json(patterns, compression, types)
    if not unsettled:
        return Source(relation, tuple(found), costly=True)
    rows = TextRows(relation, list(types), unsettled, _size(files), usual_decimal=".")
    return typed(session, rows, options, purpose)


def _size(files: Sequence[Stored]) -> int:
    return sum(file.path.stat().st_size for file in files)


def _as_utf8(file: Stored) -> Stored:
    if file.encoding == "utf-8" and file.head(1):
        return file
    copy = paths.private_file()
    try:
        with file.open_text() as text, copy.open("w", encoding="utf-8") as out:
            shutil.copyfileobj(text, out)
    except UnicodeError as error:
        raise SourceError(
            f"{file.name} is not {file.encoding}. Give {option('encoding')}."
        ) from error
    if not copy.stat().st_size:
        raise SourceError(f"{file.name} is empty.")
    return Stored(copy, file.name)


_OPENERS: dict[Format, Callable[[Session, Sequence[Stored], File, Purpose], Source]] = {
    "parquet": _open_parquet,
    "delimited": _open_delimited,
    "workbook": _open_workbook,
    "json": _open_json,
}
