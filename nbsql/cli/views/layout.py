"""Headings, tables, bars and figures: the pieces of every view."""

import math
import shutil
import textwrap
from collections.abc import Sequence
from typing import Any

from nbsql.cli.console import styled
from nbsql.cli.results import spelt
from nbsql.output.terminal import aligned, printable

INDENT = "  "
MOST_CLASSES = 30
_EIGHTHS = " ▏▎▍▌▋▊▉"


def width() -> int:
    return max(40, shutil.get_terminal_size((100, 24)).columns)


def page(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))


def section(heading: str, *parts: str, aside: str = "") -> str:
    """A heading over indented parts, or nothing if there are none."""
    title = styled(printable(heading), bold=True) + (f"  {faint(aside)}" if aside else "")
    body = textwrap.indent("\n".join(filter(None, parts)), INDENT)
    return f"{title}\n{body}" if body else ""


def table(header: Sequence[Any], rows: Sequence[Sequence[Any]], align: str) -> str:
    """`align` has < or > for each column; its last serves the rest. Floats get three decimals."""
    cells = [[figure(cell) for cell in row] for row in rows]
    right = [side == ">" for side in align.ljust(len(header), align[-1])]
    names, rule, *lines = aligned(list(map(spelt, header)), cells, right, width() - len(INDENT))
    return "\n".join([faint(names), faint(rule), *lines]) if rows else ""


def facts(pairs: Sequence[tuple[str, str]]) -> str:
    """Short names, each with a wrapped text beside it."""
    margin = max((len(name) for name, _ in pairs), default=0) + 2
    return "\n".join(
        textwrap.fill(
            printable(text),
            width() - len(INDENT),
            initial_indent=name.ljust(margin),
            subsequent_indent=" " * margin,
        )
        for name, text in pairs
        if text
    )


def faint(text: str) -> str:
    return styled(text, dim=True) if text.isprintable() else faint(printable(text))


def bar(amount: float, whole: float, length: int = 20) -> str:
    share = 1.0 if math.isinf(amount) else min(1.0, abs(amount) / whole) if whole else 0.0
    full, part = divmod(round(share * length * 8), 8)
    return ("█" * full + _EIGHTHS[part]).rstrip()


def figure(value: Any) -> str:
    return f"{value:.3f}" if isinstance(value, float) else spelt(value)


def count(rows: float) -> str:
    """Whole, unless weights made it otherwise."""
    return f"{rows:,.1f}".removesuffix(".0")


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"{count(number)} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Never 0% or 100% for what is not certain."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def some(names: Sequence[str], most: int) -> str:
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most:,} more"


def left_off(total: int, shown: int, noun: str, advice: str = "") -> str:
    return faint(f"Showing {shown} of {total:,} {noun}. {advice}".strip()) if total > shown else ""


def shown_value(value: str | None) -> str:
    """In quotes where spaces would not show, as in a run of characters."""
    if value is None:
        return "(missing)"
    return value if value and value == value.strip() else f'"{value}"'


def named_value(feature: str, value: str | None) -> str:
    return f"{feature} = {shown_value(value)}"
