"""What bins are called: as intervals, or as people write them."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from typing import NamedTuple

from nbsql.sql import Column

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"

_DAY = 86_400

_PLAIN_PARTS = {
    "month": dict(enumerate(_MONTHS.split(), 1)),
    "weekday": dict(enumerate(_WEEKDAYS.split(), 1)),
    "hour": {hour: f"{hour}h" for hour in range(24)},
}

CALENDAR_PARTS = {
    part: {number: name[:3] for number, name in names.items()}
    for part, names in _PLAIN_PARTS.items()
}


class Edge(NamedTuple):
    number: float
    goes_below: bool
    """Whether the edge itself is in the bin below it."""

    @property
    def limit(self) -> float:
        """The greatest number of that bin. No double lies between an edge and the one before."""
        return self.number if self.goes_below else math.nextafter(self.number, -math.inf)


def interval_names(edges: Sequence[Edge], column: Column | None) -> list[str]:
    """As in `(30, 40]`. Stored models hold these, so they must never change."""
    sided = [(spell_number(number, column), below) for number, below in edges]
    lows = ["(-inf", *(("(" if below else "[") + edge for edge, below in sided)]
    highs = [*(edge + ("]" if below else ")") for edge, below in sided), "inf)"]
    return [f"{low}, {high}" for low, high in zip(lows, highs, strict=True)]


def calendar_names(edges: Sequence[Edge], part: str, plain: bool) -> list[str]:
    """As in `Mon-Fri`, or plainly `Monday to Friday`."""
    limits = [edge.limit for edge in edges]
    members: list[list[str]] = [[] for _ in range(len(edges) + 1)]
    for number, name in (_PLAIN_PARTS if plain else CALENDAR_PARTS)[part].items():
        members[bisect_left(limits, number)].append(name)
    return [
        (" to " if plain else "-").join(dict.fromkeys(names[:1] + names[-1:])) or interval
        for names, interval in zip(members, interval_names(edges, None), strict=True)
    ]


def plain_names(edges: Sequence[Edge], column: Column, lone_values: Sequence[float]) -> list[str]:
    """As in `0` and `30 to 40`; or intervals, where that would give two bins one name."""
    limits = [edge.limit for edge in edges]
    if not edges:
        names = ["any value"]
    elif column.family in ("integer", "boolean"):
        tops = [math.floor(limit) for limit in limits]
        inner = (f"{a + 1} to {b}" if b > a + 1 else str(b) for a, b in pairwise(tops))
        names = [f"up to {tops[0]}", *inner, f"{tops[-1] + 1} or more"]
    else:
        spelt = [spell_number(edge.number, column) for edge in edges]
        names = [
            f"up to {spelt[0]}" if edges[0].goes_below else f"under {spelt[0]}",
            *(f"{low} to {high}" for low, high in pairwise(spelt)),
            f"over {spelt[-1]}" if edges[-1].goes_below else f"{spelt[-1]} or more",
        ]
    for value in lone_values:
        names[bisect_left(limits, value)] = spell_number(value, column)
    return names if len(set(names)) == len(names) else interval_names(edges, column)


def spell_number(edge: float, column: Column | None, floor: bool = False) -> str:
    """An edge as the column's own values are written. With `floor`, whole where those are."""
    family = column and column.family
    if family == "time" and -6e10 < edge < 2e11:
        moment = datetime.fromtimestamp(edge, timezone.utc).replace(tzinfo=None)
        if column and column.type == "TIME" and 0 <= edge < _DAY:
            return moment.time().isoformat().removesuffix(":00")
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    whole = floor and family == "integer" and abs(edge) < 1e15
    return repr(math.floor(edge) if whole else edge).removesuffix(".0")


def as_cell(number: float, column: Column, part: str | None = None) -> float | str:
    """A cell of the column that reads as this number, or whose `part` does."""
    if column.family != "time":
        return number
    moment = datetime(1970, 1, 1) + timedelta(seconds=min(max(number, -6e10), 2e11))
    if column.type == "TIME":
        return str(timedelta(seconds=min(max(number, 0), _DAY - 1)))
    if part:  # 2001 began on a Monday.
        parts = {"month": 1, "weekday": 1, "hour": 0, part: int(number)}
        moment = datetime(2001, parts["month"], parts["weekday"], parts["hour"])
    return f"{moment}+00" if "ZONE" in column.type else str(moment)
