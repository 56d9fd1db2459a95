"""Open files of each format."""

import lzma
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import duckdb

from nbsql.errors import DatabaseError, DataError, SourceError, listing
from nbsql.sources import corpora, delimited, paths, records, workbook
from nbsql.sources.delimited import Sheet
from nbsql.sources.file import File, option
from nbsql.sources.inference import Purpose, typed
from nbsql.sources.paths import Stored
from nbsql.sources.source import Source
from nbsql.sources.survey import TextRows
from nbsql.sql import Session, Sql, Template, identifier
from nbsql.sql.columns import fold_case

_sql = Template("sources/relations")

_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, BadZipFile)
_BINARY = ("parquet", "workbook", "tar")
_SIGNATURES = {
    "parquet": rb"PAR1[\x00-\x1f]",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "tar": rb"(?s).{257}ustar(\x0000|  \0)",
    "json": rb'\s*(\[\s*)?\{\s*"',
    "fasttext": rb"\s*(__label__\S+[ \t]|\S.*[^\n,;] __label__\S+\s)",
    "arff": rb"(?i)\s*(%[^\n]*\n\s*)*@relation\s",
}


class _Aside(Session):
    """A second connection, so that a broken file cannot abort the caller's transaction."""

    def rows(self, query: Sql) -> list[tuple[Any, ...]]:
        try:
            return super().rows(query)
        except DataError as error:  # That class is kept for doubts about what a column means.
            raise DatabaseError(str(error)) from error


def open_file(session: Session, options: File, purpose: Purpose) -> Source:
    try:
        files = paths.find(options)
        with closing(getattr(session.con, "cursor", duckdb.connect)()) as con:
            source = _open(_Aside(con), files, options, purpose)
    except UnicodeError as error:
        raise SourceError(f"{options}: {error}. Give {option('encoding')}.") from error
    except (*_DAMAGE, RuntimeError, DatabaseError) as error:  # Runtime: locked, or nested too deep.
        # DuckDB's advice names options of its own, which the user cannot give here.
        cause = re.split(r"\s*(Possible|Try) ", str(error))[0]
        raise SourceError(f"{options} cannot be read. {cause}") from error
    return replace(source, files=tuple(file.path for file in files))


def _open(session: Session, files: Sequence[Stored], options: File, purpose: Purpose) -> Source:
    if Path(options.path).expanduser().is_dir():
        return _open_sheets(session, [corpora.folder(files, options)], options, purpose)
    files = [file.unpacked() for file in files]
    files = [f if _format(f) in _BINARY else f.in_utf8(options.encoding) for f in files]
    format, *others = sorted(set(map(_format, files)))
    if others:
        raise SourceError(f"{options} matches files of several formats: {[format, *others]}.")
    if format == "tar":
        raise SourceError(f"{options} is a tar archive. Unpack it, and name a file or folder.")
    if format == "parquet":
        return _open_parquet(session, files, options, purpose)
    if format == "json":
        return _open_json(session, files, options, purpose)
    if format in ("fasttext", "arff"):
        sheets = list(map(corpora.arff if format == "arff" else corpora.fasttext, files))
    else:
        reader = workbook if format == "workbook" else delimited
        sheets = [reader.sheet_of(file, options, purpose.names) for file in files]
    with suppress(DatabaseError):
        return _open_sheets(session, sheets, options, purpose)
    sheets = [delimited.tidied(sheet, options) if sheet.in_place else sheet for sheet in sheets]
    return _open_sheets(session, sheets, options, purpose)


def _format(file: Stored) -> str:
    """By the contents first, since a pipe has no name and exports are often misnamed."""
    head = file.head(1 << 16).removeprefix(BOM_UTF8)
    found = [format for format, start in _SIGNATURES.items() if re.match(start, head)]
    named = re.findall(r"\.(?:nd)?(parquet|json|arff)l?(?:\.\w{2,3})?$", file.name.lower())
    return str([*found, *named, "delimited"][0])


def _open_parquet(
    session: Session, files: Sequence[Stored], options: File, purpose: Purpose
) -> Source:
    patterns = [file.pattern for file in files]
    relation = _sql.parquet(patterns, False)
    columns = session.columns(_sql.everything(relation))
    [(count, groups)] = session.rows(_sql.parquet_size(patterns))
    names = [column.name for column in columns]
    if _partitions(files, names):
        rows = _rows(_sql.parquet(patterns, True), files, names, untyped=[])
        return replace(
            typed(session, rows, options, purpose),
            costly=False,
            rows=count,
            is_copy=_any_copy(files),
        )
    is_numbered = len(files) == 1 and b"file_row_number" not in map(fold_case, names)
    position = identifier("file_row_number") if is_numbered else None
    return Source(
        relation, tuple(columns), position, rows=count, row_groups=groups, is_copy=_any_copy(files)
    )


def _open_sheets(
    session: Session, sheets: Sequence[Sheet], options: File, purpose: Purpose
) -> Source:
    first, names = sheets[0], sheets[0].layout.names
    for sheet in sheets:
        if set(map(fold_case, sheet.layout.names)) != set(map(fold_case, names)):
            raise SourceError(
                f"{sheet.file.name} and {first.file.name} differ in their columns: "
                f"{listing(sorted(set(sheet.layout.names) ^ set(names)))}."
            )
    alike = groupby(
        sheets, lambda s: (s.layout.names, s.delimiter, s.line_limit, s.file.is_gzip, s.in_place)
    )
    scans = [
        _sql.csv([sheet.file.pattern for sheet in run], *shared, options.no_header)
        for shared, run in alike
    ]
    rows = _rows(_sql.filled_rows(scans, names), [sheet.file for sheet in sheets], names, names)
    native = {name for sheet in sheets for name in sheet.native}
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    rows = replace(
        rows, codes=first.layout.codes, native=native, usual_point=first.delimiter != ";"
    )
    source = typed(session, rows, options, purpose)
    has_index = first.layout.has_index and source.columns[0].family == "integer"
    left_out = {names[0]: "row numbers without a name"} if has_index else {}
    is_copy = _any_copy(sheet.file for sheet in sheets)
    return replace(source, left_out=left_out, is_copy=is_copy, is_delimited=True)


def _open_json(
    session: Session, files: Sequence[Stored], options: File, purpose: Purpose
) -> Source:
    # DuckDB does not see a list of records behind a byte order mark.
    files = [f.decoded("utf-8-sig") if f.head(3) == BOM_UTF8 else f for f in files]
    as_text = [fold_case(column.name) for column in purpose.expected if column.family == "text"]
    relation, columns = records.rows_of(session, files, purpose.names, as_text)
    strings, mixed = ([c.name for c in columns if c.type == type] for type in ("VARCHAR", "TEXT"))
    rows = _rows(relation, files, [column.name for column in columns], strings + mixed)
    # Strings that a model reads may hold numbers; those that pass through stay strings.
    rows = replace(rows, codes=strings if purpose.expected else (), native=mixed)
    return replace(typed(session, rows, options, purpose), is_copy=_any_copy(files))


def _any_copy(files: Iterable[Stored]) -> bool:
    return any(file.is_copy for file in files)


def _rows(
    relation: Sql, files: Sequence[Stored], names: Sequence[str], untyped: Sequence[str]
) -> TextRows:
    """The files' rows, with a column for each partition folder."""
    folders = _partitions(files, names)
    relation = _sql.partitioned(relation, [str(file.path) for file in files], folders)
    size = sum(file.path.stat().st_size for file in files)
    return TextRows(relation, [*names, *folders], [*untyped, *folders], size)


def _partitions(files: Sequence[Stored], names: Collection[str]) -> dict[str, list[str]]:
    """Each file's value in each partition column. A column of the files' own goes first."""
    own, folders = set(map(fold_case, names)), [file.partition for file in files]
    added = dict.fromkeys(key for each in folders for key in each if fold_case(key) not in own)
    return {key: [each.get(key, "") for each in folders] for key in added}
