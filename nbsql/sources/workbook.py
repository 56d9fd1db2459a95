"""A spreadsheet's sheet as delimited text, so that it is read by the same rules."""

import logging
import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from nbsql.errors import SourceError, listing, suggestion
from nbsql.sources.delimited import Sheet, copied
from nbsql.sources.file import File, option
from nbsql.sources.layout import FIRST_ROWS, find_layout, known
from nbsql.sources.paths import Stored

_log = logging.getLogger("nbsql")


def sheet_of(file: Stored, options: File, wanted: Collection[str]) -> Sheet:
    """The sheet asked for, or else the first visible one that has the wanted columns."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with file.open_bytes() as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if options.sheet is not None and options.sheet not in book.sheet_names:
            hint = suggestion(str(options.sheet), book.sheet_names)
            raise SourceError(f"{file.name} has no sheet {options.sheet!r}. {hint}")
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        with warnings.catch_warnings():
            # It asks for an argument that its last release for Python 3.10 does not have.
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            names = [options.sheet] if options.sheet else shown
            grids = {n: grid for n in names if (grid := _grid(book.get_sheet_by_name(n)))}
    except CalamineError as error:
        raise SourceError(f"{file.name} cannot be read as a workbook: {error}.") from error

    if not grids:
        raise SourceError(f"{file.name} is empty.")
    tops = {n: [str(cell) for row in grids[n][:FIRST_ROWS] for cell in row] for n in grids}
    chosen = max(grids, key=lambda name: known(tops[name], wanted))
    if len(grids) > 1:
        _log.warning(
            f"Reading the sheet {chosen!r} of {file.name}, which has {listing(grids)}. "
            f"For another, give {option('sheet')}."
        )
    skipped, decimal = options.skip or 0, options.decimal or "."
    rows = [[_text(cell, decimal) for cell in row] for row in grids[chosen][skipped:]]
    layout = find_layout(rows[:FIRST_ROWS], file.name, options, wanted)
    columns = zip(layout.names, zip(*grids[chosen], strict=True), strict=False)
    native = [name for name, cells in columns if any(isinstance(c, float) and c % 1 for c in cells)]
    return replace(copied(file, enumerate(rows, start=skipped + 1), layout), native=tuple(native))


def _grid(sheet: Any) -> list[list[Any]]:
    """The cells, without an empty margin on the left. A merged cell is in each of its rows."""
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return [row[sheet.start[1] :] for row in grid]


def _text(cell: object, decimal: str) -> str:
    """A cell as a spreadsheet saves it to CSV, without its number format."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return str(cell).replace("\0", "")
