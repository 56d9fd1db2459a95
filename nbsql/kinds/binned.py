"""Numbers cut into bins, which are then counted like levels."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timezone
from functools import partial
from itertools import pairwise
from typing import Any

from nbsql.checks import check_choice, check_number, check_whole
from nbsql.data import Cast, WeightedRows
from nbsql.errors import OptionError
from nbsql.kinds.aggregates import Levels
from nbsql.kinds.base import NUMBERS, Feature
from nbsql.kinds.bin_search import bin_number
from nbsql.kinds.discrete import Discrete, numbered_lookup
from nbsql.kinds.edges import STRATEGIES, choose_edges
from nbsql.kinds.terms import LogProbabilities, Lookup, Scope
from nbsql.limits import check_limit
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/binned")
_discrete = Template("kinds/discrete")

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
    plain_names: name bins as people write them (`0`, `Monday`, `30 to 40`), not as intervals.
    until: a later time, or a greater number, is in no bin and adds nothing.
    """

    name = "binned"
    families = NUMBERS | {"time"}

    edges: Sequence[Any] | None = None
    closed: str | Sequence[str] = "right"
    labels: Sequence[str] | None = None
    bins: int = 10
    strategy: str = "quantile"
    part: str | None = None
    plain_names: bool = False
    until: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.until is not None:
            self._set(until=check_number("until", _seconds(self.until), -math.inf))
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
    def prepare(cls, features: Sequence["Feature[Binned]"], rows: WeightedRows) -> list[Feature]:
        open_features = [feature for feature in features if feature.kind.edges is None]
        requests = [(f.casts[0], f.kind.strategy, f.kind.bins) for f in open_features]
        chosen = dict(
            zip((f.name for f in open_features), choose_edges(requests, rows), strict=True)
        )
        return [f.with_settings(edges=chosen[f.name]) if f.name in chosen else f for f in features]

    @property
    def learns_from_labels(self) -> bool:
        return self.edges is None and self.strategy == "supervised"

    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        if self.part and columns[0].family != "time":
            raise OptionError(f"{columns[0].name!r} is no date or time, so it has no {self.part}.")
        return [Cast(columns[0], self.part or "number")]  # type: ignore[arg-type]

    def aggregates(self, feature: Feature) -> list[Levels]:
        spell = partial(_discrete.name_of, self.names(feature.columns[0]))
        return [Levels((self.number(feature.cell),), spell, self.missing_level)]

    def score_terms(self, feature: Feature, table: LogProbabilities, scope: Scope) -> list[Lookup]:
        names = self.names(feature.columns[0])
        first = partial(scope.define, "found", f"near_{feature.name}")
        lookup = numbered_lookup(feature, bin_number(feature.cell, self._limits(), first), names)
        if self.until is None:
            return [lookup]
        return [replace(lookup, amount=_sql.in_time(feature.cell, self.until))]

    def shown(self, feature: Feature) -> Sql | None:
        return self.name_of(feature.casts[0]) if self.labels else None

    def value_order(self, columns: Sequence[Column]) -> list[str]:
        return self.names(columns[0])

    def number(self, x: Sql) -> Sql:
        """The bin's number, from 1, or NULL."""
        return bin_number(x, self._limits())

    def name_of(self, cast: Cast) -> Sql:
        """The text under which a cell's bin is stored."""
        return _discrete.name_of(self.names(cast.column), self.number(cast.ref))

    def names(self, column: Column) -> list[str]:
        """The bins' labels, or their ranges."""
        if self.labels:
            return list(self.labels)
        spelt = partial(spell_number, column=None if self.part else column)
        sided = [(spelt(edge), side == "right") for edge, side in self._sided_edges()]
        lows = ["(-inf", *(("(" if below else "[") + edge for edge, below in sided)]
        highs = [*(edge + ("]" if below else ")") for edge, below in sided), "inf)"]
        ranges = [f"{low}, {high}" for low, high in zip(lows, highs, strict=True)]
        if self.part:
            return self._calendar_names(self.part, ranges)
        plain = self._plain_names(column) if self.plain_names and self.edges else []
        return plain if len(set(plain)) == len(ranges) else ranges

    def _plain_names(self, column: Column) -> list[str]:
        if column.family not in ("integer", "boolean"):
            edges = [spell_number(edge, column) for edge in self.edges or ()]
            between = (f"{low} to {high}" for low, high in pairwise(edges))
            return [f"up to {edges[0]}", *between, f"over {edges[-1]}"]
        tops = [math.floor(limit) for limit in self._limits()]
        inner = (f"{a + 1} to {b}" if b > a + 1 else str(b) for a, b in pairwise(tops))
        return [f"up to {tops[0]}", *inner, f"{tops[-1] + 1} or more"]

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


def spell_number(edge: float, column: Column | None, floor: bool = False) -> str:
    """An edge as the column's own values are written. With `floor`, whole where those are."""
    family = column and column.family
    if family == "time" and -6e10 < edge < 2e11:
        moment = datetime.fromtimestamp(edge, timezone.utc).replace(tzinfo=None)
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    whole = floor and family == "integer" and abs(edge) < 1e15
    return repr(math.floor(edge) if whole else edge).removesuffix(".0")
