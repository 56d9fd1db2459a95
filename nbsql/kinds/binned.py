"""Numbers cut into bins, which are then counted like levels."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timezone
from functools import partial
from itertools import pairwise
from typing import Any

from nbsql.checks import check_choice, check_number, check_whole
from nbsql.data import Cast, WeightedRows
from nbsql.errors import OptionError
from nbsql.kinds.aggregates import Histogram, Levels
from nbsql.kinds.base import NUMBERS, Feature
from nbsql.kinds.bin_names import (
    CALENDAR_PARTS,
    Edge,
    as_cell,
    calendar_names,
    interval_names,
    plain_names,
)
from nbsql.kinds.bin_search import bin_number, bin_route
from nbsql.kinds.discrete import Discrete, numbered_lookup
from nbsql.kinds.edges import STRATEGIES, choose_edges
from nbsql.kinds.portable import Numbered, Row, bin_index
from nbsql.kinds.terms import LogProbabilities, Lookup, Route, Scope
from nbsql.limits import check_limit
from nbsql.sql import Column, Sql, Template

__all__ = ["CALENDAR_PARTS", "Binned"]

_sql = Template("kinds/binned")
_discrete = Template("kinds/discrete")


@dataclass(frozen=True)
class Binned(Discrete):
    """Bins between `edges`, or else at most `bins` of them chosen by `strategy`.

    closed: "right" puts an edge in the bin below it and "left" in the bin above; or one per edge.
    labels: a name for each bin, one more than there are edges.
    strategy: "quantile", "width" (equal), or "supervised" (cut where the labels change, by MDL).
    part: for dates and times, bin the "month", "weekday" or "hour" instead of the moment.
    plain_names: name bins as people write them (`0`, `Monday`, `30 to 40`), not as intervals.
    lone_values: numbers that have a bin to themselves, which `plain_names` names after them.
    until: a later time, or a greater number, is in no bin and adds nothing.
    """

    name = "binned"
    families = NUMBERS | {"time"}
    relation = ""

    edges: Sequence[Any] | None = None
    closed: str | Sequence[str] = "right"
    labels: Sequence[str] | None = None
    bins: int = 10
    strategy: str = "quantile"
    part: str | None = None
    plain_names: bool = False
    until: float | None = None
    lone_values: Sequence[float] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.until is not None:
            self._set(until=check_number("until", _seconds(self.until), -math.inf))
        lone = (check_number("A lone value", each, -math.inf) for each in self.lone_values)
        self._set(lone_values=tuple(lone))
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
        first = partial(scope.define, "found", f"near_{feature.name}")
        cell, limits = feature.cell, self._limits()
        number = bin_route(cell, limits) if scope.walks else bin_number(cell, limits, first)
        lookup = numbered_lookup(feature, number)
        if self.until is None:
            return [lookup]
        return [replace(lookup, amount=_sql.in_time(feature.cell, self.until))]

    def route(self, feature: Feature, scope: Scope) -> Route:
        return bin_route(feature.cell, self._limits())

    def portable_terms(self, feature: Feature, table: Any, row: Row) -> list[Numbered]:
        index = bin_index(row.cell(feature.casts[0]), self._sided_edges(), self.until)
        values = [*self.names(feature.columns[0]), None]
        return [Numbered(row.define("found", f"bin_{feature.name}", index), values)]

    def shown(self, feature: Feature) -> Sql | None:
        return self.name_of(feature.casts[0]) if self.labels else None

    def value_order(self, columns: Sequence[Column]) -> list[str]:
        return self.names(columns[0])

    def histogram(self, cast: Cast, most_bins: int) -> Histogram:
        """The first bin stays by itself, as it is often a column's zeros."""
        edges, names = self.edges or (), self.names(cast.column)
        step = math.ceil(len(names) / most_bins)
        number = bin_number(cast.ref, self._limits()[::step])
        if self.part or not edges:
            return Histogram(number, names, step)
        low = next((value for value in self.lone_values if value <= edges[0]), None)
        high = next((value for value in self.lone_values if value > edges[-1]), self.until)
        return Histogram(number, names, step, edges, low, high, self.until is not None)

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
        return self._names(self._sided_edges(), column, self.plain_names, self.lone_values)

    def spoken(self, columns: Sequence[Column], values: Sequence[str], most: int = 0) -> list[str]:
        if self.labels:
            return list(values)
        column, edges = columns[0], self._sided_edges()
        positions = {name: index for index, name in enumerate(self.names(column))}
        indexes = [positions[value] for value in values]
        if not most or len(values) <= most:
            plain = self._names(edges, column, True, self.lone_values)
            return [plain[index] for index in indexes]
        names, size = [], math.ceil(len(values) / most)
        for run in (indexes[start : start + size] for start in range(0, len(values), size)):
            below, above = edges[: run[0]][-1:], edges[run[-1] :][:1]
            names += [self._names(below + above, column, True, ())[len(below)]] * len(run)
        return names

    def example(self, columns: Sequence[Column], value: str) -> list[Any]:
        index, limits = self.names(columns[0]).index(value), self._limits()
        inside = CALENDAR_PARTS[self.part] if self.part else self.lone_values
        number = next((x for x in inside if bisect_left(limits, x) == index), None)
        if number is None:
            number = self._middle(index, columns[0])
        return [as_cell(number, columns[0], self.part)]

    def vouches_for(self, columns: Sequence[Column], common: Collection[str], named: Any) -> bool:
        """An edge needs a common bin wholly on each side."""
        names, limits = self.names(columns[0]), self._limits()
        below, above = names[: bisect_right(limits, named)], names[bisect_left(limits, named) + 1 :]
        return all(any(name in common for name in side) for side in (below, above))

    def _middle(self, index: int, column: Column) -> float:
        """Of a bin, where one without an end is as wide as its neighbour."""
        edges = list(self.edges or [0.0])
        widths = [high - low for low, high in pairwise(edges)] or [max(abs(edges[0]), 1)]
        # Where no edge is negative, the column may well hold nothing below 0.
        below = min(widths[0], 2 * edges[0]) if edges[0] >= 0 else widths[0]
        ends = [edges[0] - below, *edges, edges[-1] + widths[-1]]
        middle = float(f"{ends[index] / 2 + ends[index + 1] / 2:.15g}")
        whole = [math.ceil(middle), math.floor(middle)] if column.family == "integer" else []
        choices = [*whole, middle, middle - widths[0]]
        limits = self._limits()
        found = next((x for x in choices if bisect_left(limits, x) == index), middle)
        return min(found, math.inf if self.until is None else self.until)

    def _names(
        self, edges: Sequence[Edge], column: Column, plain: bool, lone: Sequence[float]
    ) -> list[str]:
        if self.part:
            return calendar_names(edges, self.part, plain)
        return plain_names(edges, column, lone) if plain else interval_names(edges, column)

    def _limits(self) -> list[float]:
        return [edge.limit for edge in self._sided_edges()]

    def _sided_edges(self) -> list[Edge]:
        edges = self.edges or ()
        sides = [self.closed] * len(edges) if isinstance(self.closed, str) else self.closed
        return [Edge(edge, side == "right") for edge, side in zip(edges, sides, strict=True)]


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
