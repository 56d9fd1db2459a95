"""Delimited text as a file that DuckDB's strict reader takes: itself, or else a tidy copy.

That reader's lenient mode is no substitute: it drops surplus fields and characters unseen.
"""

import csv
import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

from nbsql.errors import SourceError, listing
from nbsql.sources.file import File, option
from nbsql.sources.layout import Layout, Row, text_layout
from nbsql.sources.paths import Stored, private_file
from nbsql.sql import Sql, Template
from nbsql.sql.columns import fold_case

_sql = Template("sources/relations")
_log = logging.getLogger("nbsql")
_HEAD_SIZE = 1 << 16
_USUAL_LINE_LIMIT = 2_000_000
_FIELD_LIMIT = 2**31 - 1


@dataclass(frozen=True)
class Sheet:
    """A UTF-8 file with the column names on its first line."""

    file: Stored
    names: tuple[str, ...]
    delimiter: str
    line_limit: int = _USUAL_LINE_LIMIT


def as_it_is(file: Stored, options: File, wanted: Collection[str]) -> Sheet | None:
    """The file itself, if its first rows need no tidying."""
    if options.skip or file.encoding not in ("utf-8", "utf-8-sig"):
        return None
    # The last character may have been cut in two.
    head = file.head(_HEAD_SIZE).decode("utf-8-sig", errors="ignore")
    if "\0" in head:
        return None
    layout = text_layout(head, options, wanted)
    if layout is None or layout.header_row or layout.spaced:
        return None
    if len(head) > _HEAD_SIZE / 4 and len(head.splitlines()) < 3:  # The header may be cut short.
        return None
    return Sheet(file, layout.names, layout.delimiter)


def tidied(file: Stored, options: File, wanted: Collection[str]) -> Sheet:
    """A tidy copy of the file, or an error that names the line that stands in the way."""
    csv.field_size_limit(_FIELD_LIMIT)
    try:
        with file.open_text() as text:
            head = "".join(islice(text, options.skip or 0, (options.skip or 0) + 1000))
        layout = text_layout(head.removeprefix("\ufeff"), options, wanted)
        if layout is None:
            raise SourceError(f"{file.name} is empty.")
        # Outside the standard, tab-separated files use no quoting and others use backslashes.
        other_quoting = (
            {"quoting": csv.QUOTE_NONE} if layout.delimiter == "\t" else {"escapechar": "\\"}
        )
        problems = []
        for quoting in ({}, other_quoting):
            try:
                return copied(file, _rows(file, options, layout, quoting), layout)
            except csv.Error as error:
                problems.append(error)
        raise SourceError(str(problems[0]))
    except UnicodeError as error:
        raise SourceError(
            f"{file.name} is not text in {file.encoding} ({error}). Give {option('encoding')}."
        ) from error


def copied(file: Stored, rows: Iterable[tuple[int, Row]], layout: Layout) -> Sheet:
    """Write the table among these numbered rows to a private file."""
    rows, width, longest = iter(rows), len(layout.names), 0
    above = list(islice(rows, layout.header_row + 1))[:-1]
    path = private_file()
    with path.open("w", encoding="utf-8", newline="") as copy:
        writer = csv.writer(copy, delimiter=layout.delimiter)
        writer.writerow(layout.names)
        for line, row in rows:
            if not "".join(row).strip() and (width > 1 or row != [""]):
                continue
            if len(row) < width or "".join(row[width:]).strip():
                raise SourceError(
                    f"Line {line} of {file.name} has {len(row)} fields where the header has "
                    f"{width}: {layout.delimiter.join(row)[:80]!r}. Mend that line, or if the "
                    f"header is not {listing(layout.names, 3)}, give {option('skip')} or "
                    f"{option('delimiter')}."
                )
            longest = max(longest, writer.writerow(row[:width]))
    if notes := [text for _, row in above if (text := " ".join(row).strip()[:40])]:
        _log.warning(f"Skipped above the column names of {file.name}: {listing(notes, 3)}.")
    line_limit = max(_USUAL_LINE_LIMIT, 4 * longest)  # A character is at most four bytes.
    return Sheet(Stored(path, file.name), layout.names, layout.delimiter, line_limit)


def cells(sheets: Sequence[Sheet]) -> Sql:
    """The rows of all the sheets, every column as text."""
    first = sheets[0]
    for sheet in sheets:
        if set(map(fold_case, sheet.names)) != set(map(fold_case, first.names)):
            raise SourceError(
                f"{sheet.file.name} and {first.file.name} differ in their columns: "
                f"{listing(sorted(set(sheet.names) ^ set(first.names)))}."
            )
    alike = groupby(sheets, lambda s: (s.names, s.delimiter, s.line_limit, s.file.compression))
    scans = [_sql.csv([sheet.file.pattern for sheet in run], *shared) for shared, run in alike]
    return _sql.filled_rows(scans, first.names)


def _rows(file: Stored, options: File, layout: Layout, quoting: Any) -> Iterator[tuple[int, Row]]:
    """Each row with the line that it starts on."""
    skipped = options.skip or 0
    line = skipped + 1
    with file.open_text() as text:
        reader = csv.reader(
            (part.replace("\0", "").removeprefix("\ufeff") for part in islice(text, skipped, None)),
            delimiter=layout.delimiter,
            skipinitialspace=layout.spaced,
            strict=True,
            **quoting,
        )
        try:
            for row in reader:
                yield line, row
                line = skipped + reader.line_num + 1
        except csv.Error as error:
            raise csv.Error(
                f"Line {line} of {file.name} has a quote that is not closed where its field "
                'ends. A quote inside a quoted field is written twice: "5"" nail".'
            ) from error
