"""A query's rows as an Excel workbook, in which text is never a formula, a link or a number."""

from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Any

from nbsql.errors import OutputError
from nbsql.sql import Session, Sql, Template

_sql = Template("output/write")

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS, _MOST_DIGITS = 1_048_575, 16_384, 32_767, 15
_FORMATS = {"date": "yyyy-mm-dd", "time": "hh:mm:ss", "datetime": "yyyy-mm-dd hh:mm:ss"}


def write_workbook(session: Session, query: Sql, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import XlsxFileError

    columns = session.columns(query)
    _check("columns", len(columns), _MOST_COLUMNS)
    rows = session.rows(_sql.workbook_rows(query, columns, _MOST_ROWS + 1))
    _check("rows", len(rows), _MOST_ROWS)
    try:
        with Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            sheet = book.add_worksheet()
            formats = {kind: book.add_format({"num_format": f}) for kind, f in _FORMATS.items()}
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(columns) - 1, 19)  # A narrower column shows a time as ####.
            for y, row in enumerate([[column.name for column in columns], *rows]):
                for x, cell in enumerate(row):
                    if cell is None:
                        continue
                    if _is_native(cell):
                        sheet.write(y, x, cell, formats.get(type(cell).__name__))
                    else:
                        _write_text(sheet, y, x, str(cell))
    except XlsxFileError as error:
        raise OutputError(f"The workbook cannot be written: {error}") from error


def _is_native(cell: object) -> bool:
    """Whether a spreadsheet holds the value exactly. An id of 16 digits would be rounded."""
    if isinstance(cell, int | Decimal):
        return len(Decimal(cell).as_tuple().digits) <= _MOST_DIGITS
    return cell.year > 1900 if isinstance(cell, date) else isinstance(cell, float | time)


def _write_text(sheet: Any, y: int, x: int, text: str) -> None:
    _check("characters in a cell", len(text), _MOST_CHARACTERS)
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such text into the file as markup, unless it comes in runs.
        sheet.write_rich_string(y, x, text[0], text[1], text[2:])
    else:
        sheet.write_string(y, x, text)


def _check(what: str, amount: int, most: int) -> None:
    if amount > most:
        raise OutputError(f"A workbook holds at most {most:,} {what}. Write .csv or .parquet.")
