"""Finding a number's bin."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from nbsql.kinds.terms import Fork, Route
from nbsql.sql import Sql, Template

_sql = Template("kinds/binned")

_MOST_FLAT_LIMITS = 7
_MOST_LIMITS_PER_SLOT = 3
_SLOTS_PER_LIMIT = (2, 3, 5, 8)
_SLOTS_PER_COMPARISON = 400


def bin_number(number: Sql, limits: Sequence[float], name: Callable[[Sql], Sql] = Sql) -> Sql:
    """1 + how many of the sorted `limits` the number exceeds; NULL for NULL.

    Branches cost ten times as much as arithmetic, so they are the last resort. `name` may give
    a shorter name to an expression that is used several times.
    """
    if len(limits) <= _MOST_FLAT_LIMITS:
        return _sql.compare_each(number, limits)
    ways = [_slots(limits, per_limit * len(limits)) for per_limit in _SLOTS_PER_LIMIT]
    slots, crowd, density, slot_of = min(ways, key=lambda way: way.cost)
    if crowd > _MOST_LIMITS_PER_SLOT:
        return _bisect(number, limits, 1)
    first_bins = [bisect_left(slot_of, slot) + 1 for slot in range(slots + 1)]
    first = name(_sql.jump(number, limits[0], limits[-1], density, first_bins))
    return _sql.compare_from(number, first, [*limits, *[math.inf] * crowd], crowd)


class _Slots(NamedTuple):
    """The range of some limits in equal parts, of which the fullest holds a `crowd` of them."""

    slots: int
    crowd: int
    density: float
    slot_of: list[int]

    @property
    def cost(self) -> tuple[bool, int]:
        """DuckDB rebuilds the list of slots for every 2,048 rows."""
        return self.crowd > _MOST_LIMITS_PER_SLOT, self.slots + _SLOTS_PER_COMPARISON * self.crowd


def _slots(limits: Sequence[float], slots: int) -> _Slots:
    density = slots / (limits[-1] - limits[0])
    slot_of = [math.floor((limit - limits[0]) * density) for limit in limits]
    return _Slots(slots, max(Counter(slot_of).values()), density, slot_of)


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
