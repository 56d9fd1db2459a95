"""Made-up rows that each hold one value of a topic, for the scorer to put a number on."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

from nbsql.data import Reading
from nbsql.kinds import Binned
from nbsql.kinds.joint import Joint, _split
from nbsql.report.distributions import Distribution
from nbsql.report.topics import Topic
from nbsql.report.wording import stored_value

T = TypeVar("T")

_MOST_STEPS = 8

# A bell curve reaches values that no row has, such as a negative age.
_TAIL = 0.1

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
    if isinstance(kind, Binned):
        return _spaced(_bin_probes(topic, kind))
    if kind.name == "bernoulli":
        return [Probe("absent", [0]), Probe("present", [1])]
    if distribution.ordered:
        values = _spaced(_bulk(values, distribution.rows))
        return [Probe(stored_value(kind.name, v), [_on_scale(reading, v)]) for v in values]
    return [Probe(value, [value]) for value in values]


def term_probe(topic: Topic, term: str | None) -> Probe:
    """A bag that holds the term once, or else nothing."""
    terms = [] if term is None else [term]
    bags = {"text": term or "", "list": terms, "map": dict.fromkeys(terms, 1)}
    cells = [bags.get(each.form, int(each.column.name == term)) for each in topic.readings]
    return Probe(term or "(any value)", cells)


def _bin_probes(topic: Topic, kind: Binned) -> list[Probe]:
    reading = topic.readings[0]
    if topic.scored != (topic.lead,):  # Points vary within a bin, so they are for exact numbers.
        cells = [_cell(reading, edge) for edge in kind.edges or ()]
        return [Probe(str(cell).removesuffix(".0"), [cell]) for cell in cells]
    return [Probe(name, [cell]) for name, cell in _inside_bins(reading, kind).items()]


def _inside_bins(reading: Reading, kind: Binned) -> dict[str, Any]:
    """A cell in each bin, by the bin's name."""
    names = kind.names(reading.column)
    if reading.form in _CALENDAR:
        moments, _ = _CALENDAR[reading.form]
        return {names[bisect_left(kind.edges or (), n)]: moment for n, moment in moments.items()}
    edges = list(kind.edges or [0.0])
    margin = max(edges[-1] - edges[0], abs(edges[0]) * 1e-6, 1)
    limits = [edges[0] - margin, *edges, edges[-1] + margin]
    middles = [_cell(reading, (low + high) / 2) for low, high in pairwise(limits)]
    return dict(zip(names, middles, strict=False))


def _joint_cells(topic: Topic, kind: Joint, value: str) -> list[Any]:
    return [
        _inside_bins(reading, member)[part] if part and isinstance(member, Binned) else part
        for member, reading, part in zip(kind.members, topic.readings, _split(value), strict=True)
    ]


def _on_scale(reading: Reading, value: str) -> Any:
    """Some kinds spell a time as a date, and others as seconds."""
    return value if ":" in value else _cell(reading, float(value))


def _cell(reading: Reading, number: float) -> Any:
    """Times are counted as seconds since 1970, in UTC."""
    if reading.column.family != "time":
        return number
    moment = datetime(1970, 1, 1) + timedelta(seconds=min(max(number, -6e10), 2e11))
    return f"{moment}+00" if "ZONE" in reading.column.type else moment


def _bulk(values: Sequence[str], rows: Sequence[float]) -> list[str]:
    whole = sum(rows)
    return [
        value
        for value, here, so_far in zip(values, rows, accumulate(rows), strict=False)
        if so_far > _TAIL * whole and so_far - here < (1 - _TAIL) * whole
    ]


def _spaced(items: list[T]) -> list[T]:
    """Evenly from the first to the last."""
    if len(items) <= _MOST_STEPS:
        return items
    return [items[round(step * (len(items) - 1) / (_MOST_STEPS - 1))] for step in range(_MOST_STEPS)]
