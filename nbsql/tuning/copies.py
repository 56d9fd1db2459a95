"""Whether a row's weight stands for several observations, or for one that was copied."""

import math

import numpy as np

from nbsql.tuning.arrays import Floats, Integers, ranks
from nbsql.tuning.drawing import Draw

# Related columns agree more often than independent ones would.
_MOST_TIMES_EXPECTED = 10

_LEAST_SHARE_OF_CONFLICTS = 0.1
_MANY_COPIES = 8


def observations(draw: Draw) -> Floats:
    """How many independent rows each distinct row stands for.

    Rows repeat by nature where their columns have few combinations. Any other repeat is one
    observation, which must not vouch for itself.
    """
    size = len(draw.labels)
    weights: Floats = draw.weights
    if (weights == 1).all() or not draw.is_whole:
        return np.ones(size)
    codes = _codes(draw)
    is_full_table = math.prod(int(each.max()) + 1 for each in codes) <= size
    if _are_whole(weights) and (is_full_table or _is_a_log_of_few_things(draw)):
        return weights
    least = np.full(len(draw.boosts), np.inf)
    np.minimum.at(least, draw.labels, weights)
    copies: Floats = weights / least[draw.labels]
    if not _are_whole(copies):
        return np.ones(size)
    # Copying never gives the same cells another class.
    conflicts = size - len({row.tobytes() for row in np.column_stack(codes)})
    if conflicts >= _LEAST_SHARE_OF_CONFLICTS * size:
        return copies.round()
    chance = np.exp(sum(np.log(np.bincount(each) / size)[each] for each in codes))
    expected = chance * size * np.median(copies)
    return np.where(copies <= _MOST_TIMES_EXPECTED * expected, np.round(copies), 1.0)


def _codes(draw: Draw) -> list[Integers]:
    """For each column that tells rows apart."""
    whole = {c.column.name: v for c, v in draw.values.items() if c.form in ("number", "level")}
    cells = draw.hashes | whole
    return [ranks(cells[column.name]) for column in draw.identity]


def _is_a_log_of_few_things(draw: Draw) -> bool:
    """Nobody oversamples the largest class many times over, and unevenly. Weights may look so."""
    largest = np.bincount(draw.labels, draw.weights).argmax()
    copies = draw.weights[draw.labels == largest]
    return bool(not draw.rows.weighted and np.median(copies) >= _MANY_COPIES and np.ptp(copies))


def _are_whole(numbers: Floats) -> bool:
    return np.allclose(numbers, np.round(numbers), rtol=1e-6, atol=0)
