"""Columns that tell where a row stands in its file, rather than what the row is like.

Rows held out at random lie between their neighbours, and flatter such a column. New rows do not.
"""

from enum import Enum

import numpy as np

from nbsql.data import Cast
from nbsql.sql import Column
from nbsql.tuning.arrays import Floats, Integers
from nbsql.tuning.drawing import Draw

# With fewer rows, order may be chance.
_LEAST_ROWS = 20
_LEAST_DISTINCT_SHARE = 0.999
_MOST_NUMBERS_PER_ROW = 1.5
_MOST_LATECOMERS = 0.01
_MOST_OVERLAP = 0.02
# A day may hold the end of one class and the start of the next.
_MOST_OVERLAP_IN_TIME = 0.2


class Order(Enum):
    COUNTER = "numbers the rows, or the classes in turn: it says nothing about new rows"
    CLOCK = "grows with the rows: new ones lie beyond its range"
    SCHEDULE = "a time at which one class followed another: its calendar says so too"


def order_of(draw: Draw, cast: Cast) -> Order | None:
    """What a column's values, in the sample, show it to be."""
    present = ~np.isnan(draw.values[cast])
    values, labels = draw.values[cast][present], draw.labels[present]
    is_time = is_dated(cast.column)
    # The draw merges copies, so a lone column's repeats show only in the weights.
    repeats = len(draw.identity) == 1 and np.ptp(draw.weights) > 0
    if len(values) < _LEAST_ROWS or not (is_time or (_are_serial(values) and not repeats)):
        return None
    in_file_order = _is_monotonic(values[np.argsort(draw.positions[present])])
    overlap = _overlap(labels[np.argsort(values, kind="stable")])
    in_runs = overlap < (_MOST_OVERLAP_IN_TIME if is_time else _MOST_OVERLAP)
    is_number = cast.form == "number" and not is_time
    consecutive = is_number and np.ptp(values) < _MOST_NUMBERS_PER_ROW * draw.population
    if in_file_order + in_runs + int(consecutive) > 1:
        return Order.COUNTER
    if is_time and in_runs:
        return Order.SCHEDULE
    return Order.CLOCK if in_file_order and cast.form == "number" else None


def is_dated(column: Column) -> bool:
    """A date or a timestamp, but no time of day."""
    return column.family == "time" and column.type != "TIME"


def _are_serial(values: Floats) -> bool:
    """Whole numbers, all different."""
    return not (values % 1).any() and len(np.unique(values)) >= _LEAST_DISTINCT_SHARE * len(values)


def _is_monotonic(values: Floats) -> bool:
    """Rising or falling, but for a few rows that came late."""
    rises, falls = (values[1:] > values[:-1]).sum(), (values[1:] < values[:-1]).sum()
    return bool(min(rises, falls) <= _MOST_LATECOMERS * max(rises, falls))


def _overlap(labels: Integers) -> float:
    """0 if each class is one stretch, and about 1 if they are shuffled."""
    sizes = np.bincount(labels)
    order = np.argsort(np.bincount(labels, np.arange(len(labels))) / np.maximum(sizes, 1))
    strays = np.count_nonzero(labels != np.repeat(order, sizes[order]))
    return float(strays / (len(labels) - sizes.max())) if sizes.max() < len(labels) else 1.0
