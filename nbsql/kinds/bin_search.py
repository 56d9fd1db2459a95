"""SQL that finds a number's bin."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from nbsql.kinds.terms import Fork, Route
from nbsql.sql import Sql, Template

_sql = Template("kinds/binned")

_MOST_FLAT_LIMITS = 7
_MOST_LIMITS_PER_SLOT = 3


def bin_number(number: Sql, limits: Sequence[float], name: Callable[[Sql], Sql] = Sql) -> Sql:
    """1 + how many of the sorted `limits` the number exceeds; NULL for NULL.

    Branches cost ten times as much as arithmetic, so they are the last resort. `name` may give
    a shorter name to an expression that is used several times.
    """
    if len(limits) <= _MOST_FLAT_LIMITS:
        return _sql.compare_each(number, limits)
    for slots in (2 * len(limits), 8 * len(limits)):
        density = slots / (limits[-1] - limits[0])
        slot_of = [math.floor((limit - limits[0]) * density) for limit in limits]
        crowd = max(Counter(slot_of).values())
        if crowd <= (1 if slots < 8 * len(limits) else _MOST_LIMITS_PER_SLOT):
            first_bins = [bisect_left(slot_of, slot) + 1 for slot in range(slots + 1)]
            padded = [*limits, *[math.inf] * crowd]
            first = name(_sql.jump(number, limits[0], density, first_bins))
            return _sql.compare_from(number, first, padded, crowd)
    return _bisect(number, limits, 1)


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
