"""Values and numbers as a reader sees them, on a terminal, in a report or in a notebook."""

import math
import re
from collections.abc import Sequence

MISSING = "(missing)"

# These steer a terminal, break a line, reverse the text that follows, or are illegal in SVG.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """On one line, with control characters spelt out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def width(text: str) -> int:
    """In Latin letters: a Chinese character is two, an accent none."""
    from rich.cells import cell_len

    return cell_len(text)


def shortened(text: str, most: int) -> str:
    """Printable, and at most `most` Latin letters wide."""
    from rich.cells import set_cell_size

    start = printable(text[: 4 * most])  # Accents have no width, so length needs its own limit.
    if len(text) <= 4 * most and width(start) <= most:
        return start
    return set_cell_size(start, most - 1).rstrip() + "…"


def spelt(value: object) -> str:
    """A label or a figure as DuckDB writes it."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def text(value: object, most: int = 80) -> str:
    """A name, label or value that is never invisible."""
    if value is None:
        return MISSING
    shown = shortened(spelt(value), most)
    return shown if shown.strip() else "(blank)"


def quoted(value: str | None) -> str:
    """In quotes where spaces would not show, as in a run of characters."""
    if value is None:
        return MISSING
    return value if value and value == value.strip() else f'"{value}"'


def named_value(feature: str, value: str | None) -> str:
    return f"{feature} = {quoted(value)}"


def some(names: Sequence[str], most: int) -> str:
    if len(names) <= most + 1:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {count(len(names) - most)} more"


def count(rows: float) -> str:
    """Weights make counts fractional."""
    return f"{rows:,.1f}".removesuffix(".0")


def counted(number: float, one: str, many: str = "") -> str:
    return f"{count(number)} {one if number == 1 else many or one + 's'}"


def percent(share: float | None) -> str:
    """Never 0% or 100% for what is not certain."""
    if share is None:
        return "–"
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def decimal(number: float | None) -> str:
    return "–" if number is None else f"{number:.3f}"


def signed(points: float) -> str:
    if math.isinf(points):
        return "+∞" if points > 0 else "−∞"
    return f"{round(points):+,}".replace("-", "−") if round(points) else "0"
