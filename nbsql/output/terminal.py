"""Tables and bars as plain text. rich lays them out, and is imported only then."""

import math
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from nbsql import wording
from nbsql.sql import Column, Session, Sql, Template

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

_sql = Template("output/write")

MOST_ROWS = 100
_WIDEST, _NARROWEST = 120, 24
_GAP = 2


def table_text(session: Session, query: Sql, width: int | None) -> str:
    """The table, within `width` characters if that is given."""
    columns = session.columns(query)
    shown = [(column.name, _has_floats(column)) for column in columns]
    rows = session.rows(_sql.first_rows(query, shown, MOST_ROWS + 1))
    texts = [_texts(c, [row[n] for row in rows[:MOST_ROWS]]) for n, c in enumerate(columns)]
    kept = _fitting(texts, width) if width else range(len(columns))
    header, *cells = zip(*(texts[n] for n in kept), strict=True)
    right = [columns[n].family in ("integer", "float") for n in kept]
    lines = aligned(header, cells, right, width or len(kept) * (_WIDEST + _GAP))
    cuts = [f"the first {MOST_ROWS} rows"] if len(rows) > MOST_ROWS else []
    cuts += [f"{len(kept)} of {len(columns)} columns"] if len(kept) < len(columns) else []
    if cuts:
        lines.append(f"Showing {' and '.join(cuts)}. For all, give --format csv.")
    return "\n".join(lines) + "\n"


def aligned(
    header: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[bool], width: int
) -> list[str]:
    """One line for each row, below a ruled header if there is one. The widest columns are cut."""
    from rich.rule import Rule
    from rich.table import Table
    from rich.text import Text

    def cell(text: str) -> Text:  # In a plain string, rich would read markup and emoji codes.
        return Text(wording.shortened(text, _WIDEST), no_wrap=True)

    table = Table.grid(padding=(0, _GAP, 0, 0), collapse_padding=False)
    for is_right in right:
        table.add_column(justify="right" if is_right else "left")
    if header:
        table.add_row(*map(cell, header))
        table.add_row(*(Rule(characters="-") if name else None for name in header))
    for row in rows:
        table.add_row(*map(cell, row))
    return _lines(table, width)


def bar(amount: float, whole: float, length: int) -> str:
    from rich.bar import Bar

    share = 1.0 if math.isinf(amount) else abs(amount) / whole if whole else 0.0
    return _lines(Bar(1, 0, share), length)[0]


def _lines(drawing: "RenderableType", width: int) -> list[str]:
    lines = _console().render_lines(drawing, _console().options.update_width(width), pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console()


def _fitting(texts: Sequence[Sequence[str]], width: int) -> list[int]:
    """The columns that there is room for: the first names a row, and the last are the results."""
    kept: list[int] = []
    for n in (0, *range(len(texts) - 1, 0, -1)):
        width -= max(wording.width(wording.shortened(text, _NARROWEST)) for text in texts[n])
        if width < _GAP * len(kept) and len(kept) >= 2:
            break
        kept.append(n)
    return sorted(kept)


def _has_floats(column: Column) -> bool:
    """These are shortened here; DuckDB spells all other types."""
    return re.fullmatch(r"(FLOAT|DOUBLE)(\[\d*\])?|MAP\(\w+, DOUBLE\)", column.type) is not None


def _texts(column: Column, values: Sequence[Any]) -> list[str]:
    floats = [value for value in values if isinstance(value, float) and math.isfinite(value)]
    # The same number of decimals all the way down lines up the points.
    decimals = next((n for n in range(4) if all(round(x, n) == x for x in floats)), 4)
    return [column.name, *(_text(value, decimals) for value in values)]


def _text(value: Any, decimals: int = 4) -> str:
    if isinstance(value, float):
        return f"{value:.{decimals}f}" if not value or 1e-4 <= abs(value) < 1e15 else f"{value:.1e}"
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value))}]"
    return wording.spelt(value)
