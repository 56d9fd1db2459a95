"""Find the table in a file's first rows: where it starts, and what its columns are called."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from statistics import mode

from nbsql.cells.parsing import MARKERS
from nbsql.errors import SourceError, listing
from nbsql.sources.file import File, option
from nbsql.sql.columns import fold_case

Row = Sequence[str]

FIRST_ROWS = 100
_log = logging.getLogger("nbsql")


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    start: int = 0
    """The number of rows above the first of data."""
    strays: int = 0
    """Blank names past the last column. What spills into them is dropped."""
    codes: tuple[str, ...] = ()
    """Columns whose numbers are only names."""
    leads_with_figures: bool = False
    has_index: bool = False
    """The first column has no name, as when a data frame is saved."""


def find_layout(rows: Sequence[Row], file: str, options: File, wanted: Collection[str]) -> Layout:
    """Titles and notes above the table fill fewer cells than its rows do."""
    rows = [[cell.strip() for cell in row] for row in rows]
    filled = {n: count for n, row in enumerate(rows) if (count := sum(map(bool, row)))}
    if not filled:
        raise SourceError(f"{file} is empty.")
    width = mode(extent(rows[n]) for n in reversed(filled))
    first_full = next((n for n in filled if filled[n] >= width), len(rows))
    # Past a full row and a second header, only a gap can start the table: all else loses data.
    starts = [n for n in filled if n <= first_full + 1 or n - 1 not in filled]
    top = min(filled)
    if options.skip is None:
        wide = {n for n in starts if filled[n] > width / 2 or extent(rows[n]) >= width}
        top = max(starts, key=lambda n: (known(rows[n], wanted), n in wide))
    if notes := [" ".join(rows[n]).strip()[:40] for n in filled if n < top]:
        _log.warning(f"Skipped above the table in {file}: {listing(notes, 3)}.")

    header, below = rows[top], [rows[n] for n in filled if n > top and rows[n] != rows[top]]
    if options.no_header:
        return Layout(distinct_names([""] * max(extent(rows[n]) for n in filled if n >= top)), top)
    columns = [[cell for cell in cells if cell] for cells in zip_longest(*below, fillvalue="")]
    if options.skip is None:
        _check_header(header, columns, file, wanted)
    figures = [n for n, cells in enumerate(columns) if _usual_look(cells) == "figure"]
    if len(figures) > 1 and not any(_look(cell) == "figure" for cell in below[0]):
        _log.warning(
            f"The second row of {file}, {listing(below[0], 3)}, is read as data. If it holds the "
            f"column names, give {option('skip')}, as in --skip {top + 1}; if units, delete it."
        )
    used = [n + 1 for n, cells in enumerate(columns[: len(header)]) if len(cells) > len(below) / 4]
    names = distinct_names(header[: max([extent(header), *used])])
    has_index = header[0] in ("", "Unnamed: 0")
    return Layout(names, top + 1, len(header) - len(names), (), 0 in figures, has_index)


def known(row: Row, wanted: Collection[str]) -> int:
    return len({name.lower() for name in wanted} & {cell.strip().lower() for cell in row})


def extent(row: Row) -> int:
    """The number of cells up to the last that holds something."""
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)


def body(rows: Iterable[tuple[int, Row]], layout: Layout, file: str) -> Iterator[tuple[int, Row]]:
    """The numbered rows of data. Words and little else after the last figures are a footer."""
    held, width = [], len(layout.names)
    for line, row in islice(rows, layout.start, None):
        if not extent(row) and (width > 1 or row != [""]):
            continue
        held.append((line, row))
        is_sparse = extent(row) < width and sum(bool(cell.strip()) for cell in row) <= width / 2
        if not (
            is_sparse and layout.leads_with_figures and _look(row[0].strip()) in ("word", "prose")
        ):
            yield from held
            held.clear()
    if notes := [" ".join(row).strip()[:40] for _, row in held]:
        _log.warning(f"Skipped below the table in {file}: {listing(notes, 3)}.")


def distinct_names(header: Row) -> tuple[str, ...]:
    names: dict[bytes, str] = {}
    for number, cell in enumerate(header, start=1):
        name = cell or f"column{number}"
        while fold_case(name) in names:
            name += f"_{number}"
        names[fold_case(name)] = name
    return tuple(names.values())


def _check_header(header: Row, columns: Sequence[Row], file: str, wanted: Collection[str]) -> None:
    """Refuse a first row whose cells are like those below them."""
    likeness, names = 0, {name.lower() for name in wanted}
    for cell, cells in zip(header, columns, strict=False):
        usual = _usual_look(cells)
        if _look(cell) == "gap" or usual == "gap":
            continue
        if (cell.lower() in names and cell not in cells) or _look(cell) == "word" != usual:
            return
        if cell in cells or usual != "word":
            likeness += 1
        elif len(set(cells)) < len(cells) / 2:
            likeness -= 1
    if likeness > 0 and list(header) != list(map(str, range(len(header)))):
        raise SourceError(
            f"{file} seems to have no header: its first row is {listing(header, 5)}. Give "
            f"{option('no_header')}, and the columns are column1 to column{len(header)}. If "
            "these are the names, give --skip 0."
        )


def _look(cell: str) -> str:
    if cell.lower() in MARKERS:
        return "gap"
    if re.fullmatch(r"\W{0,4}\d[\d\W]*(\w{3}[\d\W]+|[TeE][\d\W]+Z?)?", cell[:40]):
        return "figure"
    return "prose" if cell.count(" ") > 3 else "word"


def _usual_look(cells: Row) -> str:
    return mode([look for look in map(_look, cells[:20]) if look != "gap"] or ["gap"])
