"""Numbers cut into bins, which are then counted like levels."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timezone
from functools import partial
from itertools import pairwise
from typing import Any

from nbsql.checks import check_choice, check_number, check_whole
from nbsql.data import Cast, WeightedRows
from nbsql.errors import OptionError
from nbsql.kinds.base import NUMBERS, Feature, Smoother
from nbsql.kinds.bin_search import bin_number
from nbsql.kinds.categorical import Discrete
from nbsql.kinds.edges import STRATEGIES, choose_edges
from nbsql.kinds.likelihood import dense_tables
from nbsql.kinds.parts import Inline, Lookup, Part
from nbsql.kinds.tallies import Levels, Tally
from nbsql.limits import check_limit
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/binned")

CALENDAR_PARTS = {
    "month": dict(enumerate("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1)),  # noqa: SIM905
    "weekday": dict(enumerate(("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"), 1)),
    "hour": {hour: f"{hour}h" for hour in range(24)},
}


@dataclass(frozen=True)
class Binned(Discrete):
    """Bins between `edges`, or else at most `bins` of them chosen by `strategy`.

    closed: "right" puts an edge in the bin below it and "left" in the bin above; or one per edge.
    labels: a name for each bin, one more than there are edges.
    strategy: "quantile", "width" (equal), or "supervised" (cut where the labels change, by MDL).
    part: for dates and times, bin the "month", "weekday" or "hour" instead of the moment.
    """

    name = "binned"
    families = NUMBERS | {"time"}

    edges: Sequence[Any] | None = None
    closed: str | Sequence[str] = "right"
    labels: Sequence[str] | None = None
    bins: int = 10
    strategy: str = "quantile"
    part: str | None = None

    def __post_init__(self) -> None:
        check_limit("bins", check_whole("bins", self.bins, 2))
        check_choice("strategy", self.strategy, STRATEGIES)
        if self.part is not None:
            check_choice("part", self.part, CALENDAR_PARTS)
        if self.edges is not None:
            self._set(edges=_checked_edges(self.edges))
        edges = self.bins - 1 if self.edges is None else len(self.edges)
        if not isinstance(self.closed, str):
            self._set(closed=_sized("closed", self.closed, edges, "edge"))
        for side in [self.closed] if isinstance(self.closed, str) else self.closed:
            check_choice("closed", side, ("right", "left"))
        if self.labels is not None:
            labels = _sized("labels", self.labels, edges + 1, "bin")
            if len(set(labels)) < len(labels):
                raise OptionError(f"labels must differ from each other: {labels}.")
            self._set(labels=labels)

    @classmethod
    def prepare(
        cls, features: Sequence["Feature[Binned]"], examples: WeightedRows
    ) -> list[Feature]:
        open_features = [feature for feature in features if feature.kind.edges is None]
        requests = [(f.readings[0], f.kind.strategy, f.kind.bins) for f in open_features]
        chosen = dict(
            zip((f.name for f in open_features), choose_edges(requests, examples), strict=True)
        )
        return [f.with_settings(edges=chosen[f.name]) if f.name in chosen else f for f in features]

    @property
    def learns_from_labels(self) -> bool:
        return self.edges is None and self.strategy == "supervised"

    def readings(self, columns: Sequence[Column]) -> list[Cast]:
        if self.part and columns[0].family != "time":
            raise OptionError(f"{columns[0].name!r} is no date or time, so it has no {self.part}.")
        return [Cast(columns[0], self.part or "number")]  # type: ignore[arg-type]

    def tallies(self, feature: Feature) -> list[Tally]:
        spell = partial(self.spell, feature.columns[0])
        return [Levels(feature.name, (self.key(feature.value),), spell, self.missing_level)]

    @classmethod
    def parts(cls, features: Sequence["Feature[Binned]"], smoother: Smoother) -> Iterator[Part]:
        tables = dense_tables(
            smoother, {f.name: f.kind.formula(smoother.options) for f in features}
        )
        nothing = [0.0] * len(smoother.classes)
        for feature in features:
            kind, column = feature.kind, feature.columns[0]
            code, values = kind.code(smoother, column, feature.value)
            rows = [tables[feature.name].get(value, nothing) for value in values]
            shown = kind.spell(column, code) if kind.labels else None
            yield Inline(feature.name, feature.columns, [Lookup(code, rows)], shown=shown)

    def value_order(self, columns: Sequence[Column]) -> list[str]:
        return self.names(columns[0])

    def key(self, number: Sql) -> Sql:
        """The number's bin, from 1, or NULL."""
        return bin_number(number, self._limits())

    def spell(self, column: Column, key: Sql) -> Sql:
        """The text under which a bin is stored."""
        return _sql.name_of(self.names(column), key)

    def code(self, smoother: Smoother, column: Column, number: Sql) -> tuple[Sql, list[str | None]]:
        """A code from 1 that is never NULL, and the value that each code stands for."""
        names = self.names(column)
        code = smoother.code(column.name, _sql.or_last(self.key(number), len(names) + 1))
        return code, [*names, None]

    def names(self, column: Column) -> list[str]:
        """The bins' labels, or their ranges."""
        if self.labels:
            return list(self.labels)
        dated = column.family == "time" and not self.part
        sided = [(_spell_edge(edge, dated), side == "right") for edge, side in self._sided_edges()]
        lows = ["(-inf", *(("(" if below else "[") + edge for edge, below in sided)]
        highs = [*(edge + ("]" if below else ")") for edge, below in sided), "inf)"]
        ranges = [f"{low}, {high}" for low, high in zip(lows, highs, strict=True)]
        return self._calendar_names(self.part, ranges) if self.part else ranges

    def _limits(self) -> list[float]:
        """Each bin's greatest number. No double lies between an edge and the one before it."""
        return [
            edge if side == "right" else math.nextafter(edge, -math.inf)
            for edge, side in self._sided_edges()
        ]

    def _calendar_names(self, part: str, ranges: list[str]) -> list[str]:
        limits = self._limits()
        members: list[list[str]] = [[] for _ in ranges]
        for number, name in CALENDAR_PARTS[part].items():
            members[bisect_left(limits, number)].append(name)
        return [
            "-".join(dict.fromkeys(names[:1] + names[-1:])) or numbers
            for names, numbers in zip(members, ranges, strict=True)
        ]

    def _sided_edges(self) -> list[tuple[float, str]]:
        edges = self.edges or ()
        sides = [self.closed] * len(edges) if isinstance(self.closed, str) else self.closed
        return list(zip(edges, sides, strict=True))


def _checked_edges(given: Any) -> tuple[float, ...]:
    if isinstance(given, str) or not hasattr(given, "__len__"):
        raise OptionError(f"edges must be a list of numbers, not {given!r}.")
    check_limit("bins", len(given) + 1)
    edges = tuple(check_number("An edge", _seconds(edge), -math.inf) for edge in given)
    if any(low >= high for low, high in pairwise(edges)):
        raise OptionError(f"edges must increase: {list(given)}.")
    return edges


def _sized(option: str, given: Any, size: int, each: str) -> tuple[str, ...]:
    if isinstance(given, str) or not hasattr(given, "__len__") or len(given) != size:
        raise OptionError(f"{option} needs {size} entries, one for each {each}, not {given!r}.")
    return tuple(map(str, given))


def _seconds(edge: Any) -> Any:
    """Dates and times are read as seconds since 1970, in UTC."""
    if not isinstance(edge, date):
        return edge
    moment = edge if isinstance(edge, datetime) else datetime(edge.year, edge.month, edge.day)
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()


def _spell_edge(edge: float, dated: bool) -> str:
    if dated and -6e10 < edge < 2e11:
        moment = datetime.fromtimestamp(edge, timezone.utc).replace(tzinfo=None)
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    return repr(edge).removesuffix(".0")
