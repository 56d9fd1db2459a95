"""Find the table in a file's first rows: its delimiter, and the row of column names."""

import csv
import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import mode

from nbsql.sources.file import File
from nbsql.sql.columns import fold_case

Row = Sequence[str]

FIRST_ROWS = 60
_DELIMITERS = ",\t;|"
_NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header_row: int
    names: tuple[str, ...]
    spaced: bool = False
    """A space follows every delimiter, and is no part of the value."""


def text_layout(head: str, options: File, wanted: Collection[str]) -> Layout | None:
    """The layout of a text that starts with `head`, or None if it holds nothing."""
    head = head.replace("\0", "")  # The csv module of Python 3.10 refuses them.
    delimiter = options.delimiter or max(
        _DELIMITERS, key=lambda candidate: _fit(_split(head, candidate), wanted)
    )
    rows = _split(head, delimiter, skip_spaces=True)
    if (header := header_row(rows, options, wanted)) is None:
        return None
    if len(rows[header]) == 1 and not options.delimiter:
        # In a file of one column, commas are part of the sentences.
        return Layout(_NO_DELIMITER, header, column_names(rows[header], ()))
    body = _split(head, delimiter)[header + 1 :]
    starts = [row[1] for row in body if len(row) > 1 and row[1]]
    spaced = all(cell[0] == " " for cell in starts) and bool(starts)
    return Layout(delimiter, header, column_names(rows[header], rows[header + 1 :]), spaced)


def header_row(rows: Sequence[Row], options: File, wanted: Collection[str]) -> int | None:
    """Which row holds the column names. Titles and notes above it fill fewer cells."""
    filled = {number: count for number, row in enumerate(rows) if (count := _filled(row))}
    if not filled or options.skip is not None:
        return min(filled, default=None)
    width = mode(_extent(rows[number]) for number in reversed(filled))
    first_full = next((n for n in filled if filled[n] >= width), len(rows))
    # Past a full row, only a gap can start the table: anything else would lose data.
    candidates = [n for n in filled if n <= first_full or n - 1 not in filled]
    most_known = max(_known(rows[n], wanted) for n in candidates)
    candidates = [n for n in candidates if _known(rows[n], wanted) == most_known]
    return next(
        (n for n in candidates if filled[n] > width / 2 or _extent(rows[n]) >= width), candidates[0]
    )


def column_names(header: Row, body: Sequence[Row]) -> tuple[str, ...]:
    """Trimmed and distinct names. A trailing delimiter makes no column."""
    width = min(len(header), max(map(_extent, [header, *body])))
    names: dict[bytes, str] = {}
    for number, cell in enumerate(header[:width], start=1):
        name = cell.strip() or f"column{number}"
        while fold_case(name) in names:
            name += f"_{number}"
        names[fold_case(name)] = name
    return tuple(names.values())


def _split(head: str, delimiter: str, skip_spaces: bool = False) -> list[list[str]]:
    lines = io.StringIO(head, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=skip_spaces)
    return list(islice(reader, FIRST_ROWS))


def _fit(rows: Sequence[Row], wanted: Collection[str]) -> tuple[int, int, int]:
    """The right delimiter brings out the wanted names, and splits the most rows alike."""
    widths = [len(row) for row in rows if len(row) > 1]
    usual = mode(widths or [1])
    return max((_known(row, wanted) for row in rows), default=0), widths.count(usual), usual


def _known(row: Row, wanted: Collection[str]) -> int:
    return len({name.lower() for name in wanted} & {cell.strip().lower() for cell in row})


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _extent(row: Row) -> int:
    """The number of cells up to the last that holds something."""
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)
