"""Bin edges chosen from the training rows."""

import math
from collections.abc import Sequence
from itertools import pairwise

from nbsql.data import Cast, WeightedRows
from nbsql.sql import Template

_sql = Template("kinds/edges")

STRATEGIES = ("quantile", "width", "supervised")

_SAMPLE_CELLS = 2_000_000
_LEAST_SAMPLE_ROWS = 5_000
_SUPERVISED_CANDIDATES = 256

Request = tuple[Cast, str, int]
"""A column, a strategy, and the most bins."""


def choose_edges(requests: Sequence[Request], rows: WeightedRows) -> list[list[float]]:
    """The edges for each request."""
    edges: dict[Request, list[float]] = {}
    if even := [request for request in requests if request[1] == "width"]:
        edges.update(zip(even, _equal_width(even, rows), strict=True))
    if ranked := [request for request in requests if request[1] != "width"]:
        casts = list(dict.fromkeys(cast for cast, _, _ in ranked))
        size = max(_SAMPLE_CELLS // len(casts), _LEAST_SAMPLE_ROWS)
        sample = rows.sample(size, [cast.column for cast in casts])
        wanted = [
            (cast, _SUPERVISED_CANDIDATES if strategy == "supervised" else bins)
            for cast, strategy, bins in ranked
        ]
        for request, cuts in zip(ranked, _quantiles(wanted, sample), strict=True):
            cast, strategy, bins = request
            supervised = strategy == "supervised"
            edges[request] = _supervised(cast, cuts, bins, sample) if supervised else cuts
    return [edges[request] for request in requests]


def _equal_width(requests: Sequence[Request], rows: WeightedRows) -> list[list[float]]:
    casts = [cast for cast, _, _ in requests]
    query = _sql.ranges(rows.read(casts), [cast.ref for cast in casts])
    return [
        [] if low == high else sorted({low + (high - low) * i / bins for i in range(1, bins)})
        for (low, high), (_, _, bins) in zip(rows.session.rows(query)[0], requests, strict=True)
    ]


def _quantiles(wanted: Sequence[tuple[Cast, int]], sample: WeightedRows) -> list[list[float]]:
    casts = list(dict.fromkeys(cast for cast, _ in wanted))
    asked = list(dict.fromkeys((casts.index(cast), bins) for cast, bins in wanted))
    query = _sql.quantiles(sample.read(casts), [cast.ref for cast in casts], asked)
    found = {(index, bins): gaps for index, bins, gaps in sample.session.rows(query)}
    return [
        [_round_between(low, high, cast) for low, high in found.get((casts.index(cast), bins), [])]
        for cast, bins in wanted
    ]


def _round_between(low: float, high: float, cast: Cast) -> float:
    """A short number or a round time near the middle of the gap, so that bins read well."""
    middle = low / 2 + high / 2
    if cast.column.family == "time" and cast.form == "number":
        choices = [middle // unit * unit for unit in (86_400, 3_600, 60, 1)]
    else:
        choices = [round(middle, math.ceil(-math.log10((high / 2 - low / 2) or 1)))]
    return next((edge for edge in choices if low <= edge < high), low)


def _supervised(cast: Cast, cuts: list[float], bins: int, sample: WeightedRows) -> list[float]:
    """Fayyad and Irani's rule: split where entropy falls most, while that pays for the cut."""
    query = _sql.classes_between(sample.read([cast]), cast.ref, cuts)
    cumulative = [counts for (counts,) in sample.session.rows(query)]
    chosen = [0, len(cuts) + 1]
    while cuts and len(chosen) <= bins:
        splits = [_best_split(cumulative, low, high) for low, high in pairwise(sorted(chosen))]
        surplus, position = max(splits)
        if surplus <= 0:
            break
        chosen.append(position)
    return [cuts[position - 1] for position in sorted(chosen)[1:-1]]


def _best_split(cumulative: list[list[float]], low: int, high: int) -> tuple[float, int]:
    """The best cut between two others, and the bits it saves beyond those that describe it."""

    def summary(start: int, end: int) -> tuple[float, int, float]:
        pairs = zip(cumulative[start], cumulative[end], strict=True)
        counts = [after - before for before, after in pairs if after - before > 1e-9]
        n = sum(counts)
        return n, len(counts), -sum(count / n * math.log2(count / n) for count in counts)

    def bits(middle: int) -> float:
        return sum(n * entropy for n, _, entropy in (summary(low, middle), summary(middle, high)))

    n, classes, entropy = summary(low, high)
    if high - low < 2 or n <= 1 or classes < 2:
        return 0.0, low
    middle = min(range(low + 1, high), key=bits)
    sides = sum(k * each for _, k, each in (summary(low, middle), summary(middle, high)))
    cost = math.log2(n - 1) + math.log2(3**classes - 2) - classes * entropy + sides
    return n * entropy - bits(middle) - cost, middle
