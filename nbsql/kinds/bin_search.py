"""Finding a number's bin."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

from nbsql.kinds.terms import Fork, Route
from nbsql.sql import Sql, Template

_sql = Template("kinds/binned")

_MOST_FLAT_LIMITS = 7
_MOST_LIMITS_PER_SLOT = 3
_MOST_SLOTS_PER_LIMIT = 12

# DuckDB rebuilds the list of slots for every 2,048 rows.
_SLOTS_PER_COMPARISON = 400

# No number's distance from a smaller limit can overflow.
_LARGEST_LIMIT = 1e150

# A limit this near a slot's edge is compared on both sides, so that rounding decides nothing.
_MARGIN = 1e-12


def bin_number(number: Sql, limits: Sequence[float], name: Callable[[Sql], Sql] = Sql) -> Sql:
    """1 + how many of the sorted `limits` the number exceeds; NULL for NULL.

    Branches cost ten times as much as arithmetic, so they are the last resort. `name` may give
    a shorter name to an expression that is used several times.
    """
    if len(limits) <= _MOST_FLAT_LIMITS:
        return _sql.compare_each(number, limits)
    is_tame = max(-limits[0], limits[-1]) < _LARGEST_LIMIT
    return (is_tame and _by_slots(number, limits, name)) or _bisect(number, limits, 1)


def _by_slots(number: Sql, limits: Sequence[float], name: Callable[[Sql], Sql]) -> Sql | None:
    """Numbers are squashed to between -1 and 1, which has `reach` equal slots on each side of the
    middle one. No slot holds more limits than `crowd`. None if that takes too many."""
    count = len(limits)
    middle, scale = limits[count // 2], (limits[3 * count // 4] - limits[count // 4]) / 2
    squashed = [(limit - middle) / (scale + abs(limit - middle)) for limit in limits]
    reaches = {}
    for crowd in range(1, _MOST_LIMITS_PER_SLOT + 1):
        gap = min(high - low for low, high in zip(squashed, squashed[crowd:], strict=False))
        if gap * _MOST_SLOTS_PER_LIMIT * count >= 2:
            reaches[crowd] = int(1 / gap) + 2
    if not reaches:
        return None
    crowd, reach = min(reaches.items(), key=lambda way: _SLOTS_PER_COMPARISON * way[0] + 2 * way[1])
    starts = [(slot - 0.5) / reach - _MARGIN for slot in range(-reach, reach + 1)]
    first_bins = [bisect_left(squashed, start) + 1 for start in starts]
    first = name(_sql.jump(number, middle, scale, reach, first_bins))
    return _sql.compare_from(number, first, [*limits, *[math.inf] * crowd], crowd)


def bin_route(number: Sql, limits: Sequence[float]) -> Route:
    """The same as a binary search."""

    def search(low: int, high: int) -> Any:
        if low == high:
            return low + 1
        middle = (low + high) // 2
        return Fork(number, search(low, middle), search(middle + 1, high), limits[middle])

    return Route(search(0, len(limits)) if limits else Fork(number, 1, 1, 0.0), len(limits) + 1)


def _bisect(number: Sql, limits: Sequence[float], first_bin: int) -> Sql:
    if len(limits) <= _MOST_FLAT_LIMITS:
        return _sql.compare_each(number, limits, first_bin)
    middle = len(limits) // 2
    below = _bisect(number, limits[:middle], first_bin)
    above = _bisect(number, limits[middle + 1 :], first_bin + middle + 1)
    return _sql.branch(number, limits[middle], below, above)
