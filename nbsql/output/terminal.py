"""Aligned tables for a person to read."""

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

    @classmethod
    def of(cls, texts: Sequence[str], is_number: bool) -> "_Strip":
        cells = [printable(text[: 2 * _WIDEST]) for text in texts]
        return cls(cells, is_number, min(_WIDEST, max(map(text_width, cells))))


def table_text(session: Session, query: Sql, width: int | None) -> str:
    """The table, within `width` characters if that is given."""
    columns = session.columns(query)
    shown = [(column.name, _has_floats(column)) for column in columns]
    rows = session.rows(_sql.first_rows(query, shown, MOST_ROWS + 1))
    strips = [_strip(c, [row[n] for row in rows[:MOST_ROWS]]) for n, c in enumerate(columns)]
    hidden = _squeeze(strips, width) if width else 0
    lines = _lines(strips)
    cuts = [f"the first {MOST_ROWS} rows"] if len(rows) > MOST_ROWS else []
    cuts += [f"{len(columns) - hidden} of {len(columns)} columns"] if hidden else []
    if cuts:
        lines.append(f"Showing {' and '.join(cuts)}. For all, give --format csv.")
    return "\n".join(lines) + "\n"


def aligned(
    header: Sequence[str], rows: Sequence[Sequence[str]], right: Sequence[bool], width: int
) -> list[str]:
    """Texts as the lines of a table with all its columns, the long ones narrowed to fit."""
    columns = zip(header, *rows, strict=True)
    strips = [_Strip.of(texts, side) for texts, side in zip(columns, right, strict=True)]
    _narrow(strips, width, _NARROWEST // 3)
    return _lines(strips)


def printable(text: str) -> str:
    """With control characters spelt out, so that data cannot steer a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def text_width(text: str) -> int:
    from wcwidth import wcswidth

    return int(wcswidth(text))


def shortened(text: str, width: int) -> str:
    text = text if len(text) <= 4 * width else text[: 4 * width] + "…"
    while text_width(text) > max(width, 1):
        text = text.removesuffix("…")[:-1] + "…"
    return text


def padded(text: str, width: int, right: bool = False) -> str:
    text = shortened(text, width)
    padding = " " * (width - text_width(text))
    return padding + text if right else text + padding


def _lines(strips: Sequence[_Strip]) -> list[str]:
    names, *rows = (
        _GAP.join(padded(s.cells[line], s.width, s.is_number) for s in strips).rstrip()
        for line in range(len(strips[0].cells))
    )
    rule = _GAP.join(("-" if strip.cells[0] else " ") * strip.width for strip in strips)
    return [names, rule.rstrip(), *rows]


def _has_floats(column: Column) -> bool:
    """These are shortened here; DuckDB spells all other types."""
    return re.fullmatch(r"(FLOAT|DOUBLE)(\[\d*\])?|MAP\(\w+, DOUBLE\)", column.type) is not None


def _strip(column: Column, values: Sequence[Any]) -> _Strip:
    floats = [value for value in values if isinstance(value, float) and math.isfinite(value)]
    # The same number of decimals all the way down lines up the points.
    decimals = next((n for n in range(4) if all(round(x, n) == x for x in floats)), 4)
    texts = [column.name, *(_text(value, decimals) for value in values)]
    return _Strip.of(texts, column.family in ("integer", "float"))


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
    _narrow(strips, width, _NARROWEST)
    hidden = 0
    while _span(strips) > width and len(strips) > 2:
        del strips[1]
        hidden += 1
    return hidden


def _narrow(strips: Sequence[_Strip], width: int, least: int) -> None:
    while _span(strips) > width and (widest := max(strips, key=lambda s: s.width)).width > least:
        widest.width -= 1


def _span(strips: Sequence[_Strip]) -> int:
    return sum(strip.width + len(_GAP) for strip in strips) - len(_GAP)
