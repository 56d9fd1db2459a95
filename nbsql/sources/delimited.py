"""Delimited text as a file that DuckDB's strict reader takes: itself, or else a tidy copy.

That reader's lenient mode is no substitute: it drops surplus fields and characters unseen.
"""

import csv
import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from statistics import mode
from typing import Any

from nbsql.errors import SourceError, listing
from nbsql.sources.file import File, option
from nbsql.sources.layout import FIRST_ROWS, Layout, Row, body, extent, find_layout, known
from nbsql.sources.paths import Stored, private_file

_log = logging.getLogger("nbsql")
_DELIMITERS = ",\t;|\x01\x1f"
_NO_DELIMITER = "\x1f"
_HEAD_SIZE = 1 << 16
_LINE_LIMIT = 2_000_000


@dataclass(frozen=True)
class Sheet:
    """UTF-8 text of one row to a record."""

    file: Stored
    layout: Layout
    delimiter: str = ","
    line_limit: int = _LINE_LIMIT
    spaced: bool = False
    """Spaces follow every delimiter, and are no part of the value."""
    native: tuple[str, ...] = ()
    """A workbook's columns of fractions."""
    in_place: bool = False
    """The user's own file, whose later rows may yet need tidying."""


class _StrayQuote(SourceError):
    """Another way of quoting may yet read the file."""


def sheet_of(file: Stored, options: File, wanted: Collection[str]) -> Sheet:
    """The file itself if its first rows need no tidying, or else a copy."""
    csv.field_size_limit(2**31 - 1)
    head, size = [], 0
    for line in islice(file.lines(options.skip), 10 * FIRST_ROWS):
        head.append(line)
        if (size := size + len(line)) > _HEAD_SIZE and len(head) > 3:
            break
    delimiter = options.delimiter or _delimiter(head, wanted)
    layout = find_layout(_split(head, delimiter), file.name, options, wanted)
    seconds = [row[1] for row in _split(head, delimiter, spaced=False)[layout.start :] if row[1:]]
    spaced = delimiter == " " or {cell[0] for cell in seconds if cell} == {" "}
    sheet = Sheet(file, layout, delimiter, spaced=spaced, in_place=True)
    is_tidy = (
        (options.skip or 0) + layout.start == (0 if options.no_header else 1)
        and not spaced
        and b"\0" not in file.head(_HEAD_SIZE)
        # DuckDB takes the first line break, even a quoted one, for the way that all rows end.
        and head[0].count('"') % 2 == 0
        and _last_line_fits(file)
    )
    return sheet if is_tidy else tidied(sheet, options)


def _last_line_fits(file: Stored) -> bool:
    """DuckDB drops a last line that overflows its buffer, without a word."""
    size, tail = file.end(_LINE_LIMIT)
    return size <= _LINE_LIMIT or b"\n" in tail.rstrip()


def tidied(sheet: Sheet, options: File) -> Sheet:
    """A tidy copy, or an error that names the line that stands in the way."""
    try:
        return copied(sheet.file, _rows(sheet, options), sheet.layout, sheet.delimiter)
    except _StrayQuote:
        # Outside the standard, tab-separated files use no quoting and others use backslashes.
        other = {"quoting": csv.QUOTE_NONE} if sheet.delimiter == "\t" else {"escapechar": "\\"}
        with suppress(_StrayQuote):
            return copied(sheet.file, _rows(sheet, options, **other), sheet.layout, sheet.delimiter)
        raise


def copied(
    file: Stored, rows: Iterable[tuple[int, Row]], layout: Layout, delimiter: str = ","
) -> Sheet:
    """Write the table among these numbered rows to a private file."""
    width, longest, path = len(layout.names), 0, private_file()
    mended = defaultdict(list)
    with path.open("w", encoding="utf-8", newline="") as copy:
        writer = csv.writer(copy, delimiter=delimiter)
        writer.writerow(range(width))  # Not the names, which may hold line breaks.
        for line, row in body(rows, layout, file.name):
            used = extent(row)
            if used > width + layout.strays:
                raise SourceError(
                    f"Line {line} of {file.name} has {used} fields where the header has "
                    f"{width + layout.strays}: {delimiter.join(row)[:80]!r}. Mend that line, or if "
                    f"the header is not {listing(layout.names, 3)}, give {option('skip')} or "
                    f"{option('delimiter')}."
                )
            if used > width:
                mended["Dropped cells that have no column name"].append(line)
            elif len(row) < width:
                mended["Read the last cells of short rows as missing"].append(line)
            longest = max(longest, writer.writerow([*row[:width], *[""] * (width - len(row))]))
    for what, lines in mended.items():
        _log.warning(f"{what} in {file.name}: line {listing(lines, 5)}.")
    line_limit = max(_LINE_LIMIT, 4 * longest)  # A character is at most four bytes.
    return Sheet(Stored(path, file.name), layout, delimiter, line_limit)


def _delimiter(head: list[str], wanted: Collection[str]) -> str:
    """The one that brings out the wanted names, and splits the most rows alike.

    Libraries cannot be told the names, and so are misled by titles and by commas in sentences.
    """
    fits = {each: _fit(_split(head, each), wanted) for each in _DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    names, _, width = fits[best]
    if width > 1:
        return best
    is_aligned = len({len(row) for row in _split(head, " ") if row}) == 1
    return " " if is_aligned and not names else _NO_DELIMITER


def _fit(rows: list[list[str]], wanted: Collection[str]) -> tuple[int, int, int]:
    """The number of wanted names, of rows that are split to the table's width, and that width."""
    rows = [row for row in rows if extent(row)] or [[]]
    header = max(rows[:30], key=lambda row: known(row, wanted))
    names, widths = known(header, wanted), [len(row) for row in reversed(rows)]
    width = len(header) if names or mode(widths) == 1 else mode(widths)
    return names, widths.count(width) if width > 1 else 0, width


def _split(head: list[str], delimiter: str, spaced: bool = True) -> list[list[str]]:
    return list(islice(_reader(head, delimiter, spaced), FIRST_ROWS))


def _reader(lines: Iterable[str], delimiter: str, spaced: bool, **dialect: Any) -> Any:
    lines = map(str.strip, lines) if delimiter == " " else lines
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, **dialect)


def _rows(sheet: Sheet, options: File, **quoting: Any) -> Iterator[tuple[int, Row]]:
    """Each row with the line that it starts on."""
    line = first = (options.skip or 0) + 1
    reader = _reader(
        sheet.file.lines(options.skip), sheet.delimiter, sheet.spaced, strict=True, **quoting
    )
    try:
        for row in reader:
            if sheet.delimiter == "\t" and first + reader.line_num > line + 1:
                tabs = {part.count("\t") for part in "\t".join(row).split("\n")}
                if tabs == {len(row) - 1} != {0}:
                    raise csv.Error  # Whole rows, between two quotes that are only text.
            yield line, row
            line = first + reader.line_num
    except csv.Error as error:
        raise _StrayQuote(
            f"Line {line} of {sheet.file.name} has a quote that is not closed where its field "
            'ends. A quote inside a quoted field is written twice: "5"" nail".'
        ) from error
