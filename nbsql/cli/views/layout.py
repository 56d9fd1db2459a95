"""Headings, tables and notes: the pieces of every view."""

import shutil
import textwrap
from collections.abc import Sequence
from typing import Any

from nbsql.cli.console import styled
from nbsql.output.terminal import aligned
from nbsql.wording import count, decimal, printable, spelt

INDENT = "  "
MOST_CLASSES = 30
_LEAST_COLUMN = 10  # Lines that are too long are better than figures cut short.
_WHOLE_COLUMN = 26


def width() -> int:
    return max(40, shutil.get_terminal_size((100, 24)).columns)


def page(*sections: str) -> str:
    return "\n\n".join(filter(None, sections))


def section(heading: str, *parts: str, aside: str = "") -> str:
    """A heading over indented parts, or nothing if there are none."""
    title = styled(printable(heading), bold=True) + (f"  {faint(aside)}" if aside else "")
    body = textwrap.indent("\n".join(filter(None, parts)), INDENT)
    return f"{title}\n{body}" if body else ""


def table(
    header: Sequence[Any], rows: Sequence[Sequence[Any]], align: str, whole: bool = False
) -> str:
    """`align` has < or > for each column; its last serves the rest. Floats get three decimals.

    whole: cut no cell, however narrow the terminal.
    """
    cells = [[decimal(c) if isinstance(c, float) else spelt(c) for c in row] for row in rows]
    right = [side == ">" for side in align.ljust(len(header), align[-1])]
    room = max(width() - len(INDENT), (_WHOLE_COLUMN if whole else _LEAST_COLUMN) * len(header))
    names, rule, *lines = aligned(list(map(spelt, header)), cells, right, room)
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
            break_on_hyphens=False,
        )
        for name, text in pairs
        if text
    )


def faint(text: str) -> str:
    return styled(printable(text), dim=True)


def left_off(total: int, shown: int, noun: str, advice: str = "") -> str:
    note = f"Showing {shown} of {count(total)} {noun}. {advice}"
    return faint(note.strip()) if total > shown else ""
