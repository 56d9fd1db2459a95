"""Made-up rows that each hold one value of a topic, for the scorer to put a number on."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from nbsql.data import Cast
from nbsql.kinds import Binned
from nbsql.kinds.joint import Joint
from nbsql.report.distributions import Distribution
from nbsql.report.topics import Topic
from nbsql.wording import stored_value

_MOST_STEPS = 8

# 2001 began on a Monday.
_CALENDAR = {
    "month": ({n: datetime(2001, n, 1) for n in range(1, 13)}, "%b"),
    "weekday": ({n: datetime(2001, 1, n) for n in range(1, 8)}, "%a"),
    "hour": ({n: datetime(2001, 1, 1, n) for n in range(24)}, "%H:00"),
}


class Probe(NamedTuple):
    label: str
    cells: Sequence[Any]
    """One for each of the topic's columns."""


def can_probe(topic: Topic) -> bool:
    """Not if it reads a column twice, as a month and a weekday: a cell is made for one reading."""
    return len(set(topic.lead.columns)) == len(topic.lead.columns)


def value_probes(distribution: Distribution) -> list[Probe]:
    """For a topic with one value per row: its commonest levels, or steps along its scale."""
    topic = distribution.topic
    kind, reading = topic.lead.kind, topic.readings[0]
    values = [value for value in distribution.values if value is not None]
    if isinstance(kind, Joint):
        return [Probe(value, _joint_cells(topic, kind, value)) for value in values[:_MOST_STEPS]]
    if reading.form in _CALENDAR:
        moments, spelling = _CALENDAR[reading.form]
        return [Probe(f"{moment:{spelling}}", [moment]) for moment in moments.values()]
    if kind.name == "bernoulli":
        return [Probe("absent", [0]), Probe("present", [1])]
    if isinstance(kind, Binned):
        inside = _inside_bins(reading, kind)
        # Beside a trend, points vary within a bin, so they are given for exact numbers.
        exact = topic.scored != (topic.lead,)
        return [
            Probe(_plain(inside[name]) if exact else stored_value(kind.name, name), [inside[name]])
            for name in _steps(values, distribution.rows)
        ]
    if distribution.ordered:
        return [
            Probe(_plain(value), [_on_scale(reading, value)])
            for value in _steps(values, distribution.rows)
        ]
    return [Probe(value, [value]) for value in values]


def term_probe(topic: Topic, term: str | None) -> Probe:
    """A bag that holds the term once, or else nothing."""
    terms = [] if term is None else [term]
    bags = {"text": term or "", "list": terms, "map": dict.fromkeys(terms, 1)}
    cells = [bags.get(each.form, int(each.column.name == term)) for each in topic.readings]
    return Probe(term or "(any value)", cells)


def _inside_bins(reading: Cast, kind: Binned) -> dict[str, Any]:
    """A cell in each bin, by the bin's name."""
    names = kind.names(reading.column)
    if reading.form in _CALENDAR:
        moments, _ = _CALENDAR[reading.form]
        return {names[bisect_left(kind.edges or (), n)]: moment for n, moment in moments.items()}
    edges = list(kind.edges or [0.0])
    widths = [high - low for low, high in pairwise(edges)] or [max(abs(edges[0]), 1)]
    # Where every edge is positive, the column may well hold nothing below 0.
    below = min(widths[0], 2 * edges[0]) if edges[0] > 0 else widths[0]
    limits = [edges[0] - below, *edges, edges[-1] + widths[-1]]
    middles = [_cell(reading, float(f"{(a + b) / 2:.15g}")) for a, b in pairwise(limits)]
    return dict(zip(names, middles, strict=False))


def _joint_cells(topic: Topic, kind: Joint, value: str) -> list[Any]:
    parts = [{"?": None, "|?": "?"}.get(t, t.replace("||", "|")) for t in value.split(" | ")]
    return [
        _inside_bins(reading, member)[part] if part and isinstance(member, Binned) else part
        for member, reading, part in zip(kind._members, topic.readings, parts, strict=True)
    ]


def _on_scale(reading: Cast, value: str) -> Any:
    """Some kinds spell a time as a date, and others as seconds."""
    return value if ":" in value else _cell(reading, float(value))


def _cell(reading: Cast, number: float) -> Any:
    """Times are counted as seconds since 1970, in UTC."""
    if reading.column.family != "time":
        return number
    moment = datetime(1970, 1, 1) + timedelta(seconds=min(max(number, -6e10), 2e11))
    return f"{moment}+00" if "ZONE" in reading.column.type else moment


def _plain(cell: Any) -> str:
    return str(cell).removesuffix(".0").removesuffix(" 00:00:00")


def _steps(values: list[str], rows: Sequence[float]) -> list[str]:
    """Values spread evenly over the rows, so that no freak stands for its neighbours."""
    if len(values) <= _MOST_STEPS:
        return values
    crowded = 2 * sum(rows) / len(rows)  # Nor may one common value take every step.
    so_far = list(accumulate(min(here, crowded) for here in rows[: len(values)]))
    targets = [(step + 0.5) / _MOST_STEPS * so_far[-1] for step in range(_MOST_STEPS)]
    return list(dict.fromkeys(values[bisect_left(so_far, target)] for target in targets))
