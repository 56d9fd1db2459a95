"""A query's first rows as an aligned table for a person to read."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nbsql.sql import Column, Session, Sql, Template

_sql = Template("output/write")

MOST_ROWS = 100
_WIDEST, _NARROWEST = 120, 24
_GAP = "  "
# Terminal escapes, line breaks, and the marks that reverse the direction of what follows.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


@dataclass
class _Strip:
    """One column, from its name down."""

    cells: list[str]
    is_number: bool
    width: int


def table_text(session: Session, query: Sql, width: int | None) -> str:
    """The table, within `width` characters if that is given."""
    columns = session.columns(query)
    shown = [(column.name, _has_floats(column)) for column in columns]
    rows = session.rows(_sql.first_rows(query, shown, MOST_ROWS + 1))
    strips = [_strip(c, [row[n] for row in rows[:MOST_ROWS]]) for n, c in enumerate(columns)]
    hidden = _squeeze(strips, width) if width else 0

    for strip in strips:
        strip.cells.insert(1, "-" * strip.width)
    lines = [
        _GAP.join(_fitted(strip.cells[line], strip) for strip in strips).rstrip()
        for line in range(len(strips[0].cells))
    ]
    cuts = [f"the first {MOST_ROWS} rows"] if len(rows) > MOST_ROWS else []
    cuts += [f"{len(columns) - hidden} of {len(columns)} columns"] if hidden else []
    if cuts:
        lines.append(f"Showing {' and '.join(cuts)}. For all, give --format csv.")
    return "\n".join(lines) + "\n"


def _has_floats(column: Column) -> bool:
    """These are shortened here; DuckDB spells all other types."""
    return re.fullmatch(r"(FLOAT|DOUBLE)(\[\d*\])?|MAP\(\w+, DOUBLE\)", column.type) is not None


def _strip(column: Column, values: Sequence[Any]) -> _Strip:
    from wcwidth import wcswidth

    floats = [value for value in values if isinstance(value, float) and math.isfinite(value)]
    # The same number of decimals all the way down lines up the points.
    decimals = next((n for n in range(4) if all(round(x, n) == x for x in floats)), 4)
    texts = [column.name, *(_text(value, decimals) for value in values)]
    cells = [_CONTROL.sub(lambda found: ascii(found[0])[1:-1], t[: 2 * _WIDEST]) for t in texts]
    width = min(_WIDEST, max(map(wcswidth, cells)))
    return _Strip(cells, column.family in ("integer", "float"), width)


def _text(value: Any, decimals: int = 4) -> str:
    if isinstance(value, float):
        return f"{value:.{decimals}f}" if not value or 1e-4 <= abs(value) < 1e15 else f"{value:.1e}"
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value))}]"
    return "" if value is None else str(value)


def _squeeze(strips: list[_Strip], width: int) -> int:
    """Narrow long texts, then drop columns: the first names a row and the last are the results."""

    def excess() -> int:
        return sum(strip.width + len(_GAP) for strip in strips) - len(_GAP) - width

    while excess() > 0 and (widest := max(strips, key=lambda s: s.width)).width > _NARROWEST:
        widest.width -= 1
    hidden = 0
    while excess() > 0 and len(strips) > 2:
        del strips[max(1, (len(strips) - 2) // 2)]
        hidden += 1
    return hidden


def _fitted(cell: str, strip: _Strip) -> str:
    from wcwidth import wcswidth

    while wcswidth(cell) > strip.width:
        cell = cell.removesuffix("…")[:-1] + "…"
    padding = " " * (strip.width - wcswidth(cell))
    return padding + cell if strip.is_number else cell + padding
