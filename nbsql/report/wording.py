"""Values and numbers as a reader sees them."""

import math
import re
from collections.abc import Iterable

from wcwidth import wcwidth

MISSING = "(missing)"

# Control characters are invisible or illegal in SVG; direction overrides disguise what follows.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_ROUNDED_KINDS = ("gaussian", "kde")
_OPEN_RANGE = re.compile(
    r"\(-inf, (?P<high>.*\d)(?P<upper>[])])|(?P<lower>[\[(])(?P<low>.*\d), inf\)"
)
_SIGNS = {"]": "≤", ")": "<", "[": "≥", "(": ">"}


def text(value: object, most: int = 80) -> str:
    """A name, label or value on one line, at most `most` Latin letters wide."""
    if value is None:
        return MISSING
    whole = _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], str(value))
    if not whole.strip():
        return "(blank)"
    if width(whole) <= most:
        return whole
    whole = whole[:most]
    while width(whole) >= most:
        whole = whole[:-1]
    return whole + "…"


def width(letters: Iterable[str]) -> int:
    """In Latin letters: a Chinese character is two, an accent none."""
    return sum(max(wcwidth(letter), 0) for letter in letters)


def stored_value(kind: str, value: str | None) -> str:
    """A value from the counts of a feature of that kind."""
    if value is None:
        return MISSING
    if kind == "binned" and (found := _OPEN_RANGE.fullmatch(value)):
        return f"{_SIGNS[found['upper'] or found['lower']]} {found['high'] or found['low']}"
    return value.removesuffix(".0") if kind in _ROUNDED_KINDS else value


def relation(kind: str) -> str:
    """The sign between a feature and its value."""
    return "≈" if kind in _ROUNDED_KINDS else "" if kind == "binned" else "="


def count(rows: float) -> str:
    """Weights make counts fractional."""
    return f"{rows:,.1f}".removesuffix(".0")


def counted(number: float, one: str, many: str = "") -> str:
    return f"{count(number)} {one if number == 1 else many or one + 's'}"


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


def decimal(number: float | None) -> str:
    return "–" if number is None else f"{number:.3f}"


def signed(points: float) -> str:
    if math.isinf(points):
        return "+∞" if points > 0 else "−∞"
    return f"{round(points):+,}".replace("-", "−") if round(points) else "0"
