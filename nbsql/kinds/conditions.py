"""The questions that rules ask of a row, and how a rule prints."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nbsql.data import Cast
from nbsql.kinds.bin_names import CALENDAR_PARTS, spell_number
from nbsql.sql import Column, identifier, literal


@dataclass(frozen=True)
class Question:
    """Whether a column's number is at most `edge`, or its level is among `levels`."""

    column: int
    """Its position among the feature's columns, from 0."""
    edge: float | None = None
    levels: tuple[str, ...] | None = None
    missing: bool | None = None
    """The answer for a missing value. With None, the row then gets no evidence from the rule."""
    part: str | None = None
    """The part of a time that is asked about."""

    @property
    def form(self) -> Any:
        return "level" if self.levels else self.part or "number"

    def cast(self, columns: Sequence[Column]) -> Cast:
        return Cast(columns[self.column], self.form)


class Answer(NamedTuple):
    question: Question
    said_yes: bool


def describe(path: Sequence[Answer], columns: Sequence[Column]) -> str:
    """One condition for each column, as in `age <= 28 AND status IN ('single', 'widowed')`."""
    by_cast: dict[Cast, list[Answer]] = {}
    for answer in path:
        by_cast.setdefault(answer.question.cast(columns), []).append(answer)
    return " AND ".join(_condition(cast, answers) for cast, answers in by_cast.items())


def _condition(cast: Cast, answers: list[Answer]) -> str:
    name = cast.column.name
    name = name if name.isidentifier() else identifier(name)
    text = _among_levels(name, answers) if cast.form == "level" else _between(name, cast, answers)
    if not all(question.missing == said_yes for question, said_yes in answers):
        return text
    return f"({text} OR {name} IS NULL)" if text else f"{name} IS NULL"


def _among_levels(name: str, answers: list[Answer]) -> str:
    chosen = [set(question.levels or ()) for question, said_yes in answers if said_yes]
    refused = {level for q, said_yes in answers if not said_yes for level in q.levels or ()}
    return _among(name, sorted(set.intersection(*chosen) - refused if chosen else refused), chosen)


def _among(name: str, levels: Sequence[str], wanted: object = True) -> str:
    if len(levels) > 1:
        return f"{name} {'IN' if wanted else 'NOT IN'} ({', '.join(map(literal, levels))})"
    return f"{name} {'=' if wanted else '<>'} {literal(levels[0])}" if levels else ""


def _between(name: str, cast: Cast, answers: list[Answer]) -> str:
    lows = [q.edge for q, said_yes in answers if not said_yes and q.edge is not None]
    highs = [q.edge for q, said_yes in answers if said_yes and q.edge is not None]
    low, high = max(lows, default=None), min(highs, default=None)
    if cast.form in CALENDAR_PARTS:
        inside = [
            text
            for number, text in CALENDAR_PARTS[cast.form].items()
            if (low is None or number > low) and (high is None or number <= high)
        ]
        part = f"{cast.form}({name})"
        if len(inside) > 2:
            return f"{part} BETWEEN '{inside[0]}' AND '{inside[-1]}'"
        return _among(part, inside)
    if low is not None and high is not None and low >= high:
        return ""
    above, up_to = (
        None if edge is None else spell_number(edge, cast.column, floor=True)
        for edge in (low, high)
    )
    if above and up_to:
        return f"{above} < {name} <= {up_to}"
    return f"{name} > {above}" if above else f"{name} <= {up_to}"
