"""A spreadsheet's sheet as delimited text, so that it is read by the same rules."""

import logging
import warnings
from collections.abc import Collection
from itertools import chain, islice

from nbsql.errors import SourceError, listing, suggestion
from nbsql.sources.delimited import Sheet, copied
from nbsql.sources.file import File, option
from nbsql.sources.layout import FIRST_ROWS, Layout, column_names, header_row
from nbsql.sources.paths import Stored

_log = logging.getLogger("nbsql")


def sheet_of(file: Stored, options: File, wanted: Collection[str]) -> Sheet:
    """The sheet asked for, or else the first that has the wanted columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with file.open_bytes() as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if options.sheet is not None and options.sheet not in book.sheet_names:
            hint = suggestion(str(options.sheet), book.sheet_names)
            raise SourceError(f"{file.name} has no sheet {options.sheet!r}. {hint}")
        names = [options.sheet] if options.sheet else book.sheet_names
        with warnings.catch_warnings():
            # It asks for an argument that its last release for Python 3.10 does not have.
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            grids = {n: book.get_sheet_by_name(n).to_python(skip_empty_area=False) for n in names}
    except CalamineError as error:
        raise SourceError(f"{file.name} cannot be read as a workbook: {error}.") from error

    grids = {name: grid for name, grid in grids.items() if grid}
    if not grids:
        raise SourceError(f"{file.name} is empty.")
    chosen = max(grids, key=lambda n: len(set(wanted) & set(chain(*grids[n][:FIRST_ROWS]))))
    if len(grids) > 1:
        _log.warning(
            f"Reading the sheet {chosen!r} of {file.name}, which has {listing(grids)}. "
            f"For another, give {option('sheet')}."
        )

    skipped, grid = options.skip or 0, grids[chosen]
    margin = next((n for n in range(len(grid[0])) if any(row[n] != "" for row in grid)), 0)
    decimal = options.decimal or "."
    rows = [[_text(cell, decimal) for cell in row[margin:]] for row in islice(grid, skipped, None)]
    if (header := header_row(rows[:FIRST_ROWS], options, wanted)) is None:
        raise SourceError(f"The sheet {chosen!r} of {file.name} is empty.")
    layout = Layout(",", header, column_names(rows[header], rows[header + 1 :]))
    return copied(file, enumerate(rows, start=skipped + 1), layout)


def _text(cell: object, decimal: str) -> str:
    """A cell as a spreadsheet saves it to CSV, without its number format."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return str(cell)
