"""Whether a row's weight stands for several observations, or for one that was copied."""

import math

import numpy as np

from nbsql.tuning.arrays import Floats, ranks
from nbsql.tuning.drawing import Draw

# Related columns agree more often than independent ones would.
_MOST_TIMES_EXPECTED = 10


def observations(draw: Draw, columns: list[Floats]) -> Floats:
    """How many independent rows each distinct row stands for.

    Rows repeat by nature where `columns` have few combinations. Any other repeat is one
    observation, which must not vouch for itself.
    """
    size = len(draw.labels)
    least = np.full(len(draw.boosts), np.inf)
    np.minimum.at(least, draw.labels, draw.weights)
    copies = draw.weights / least[draw.labels]
    if draw.weights.max() == 1 or not draw.is_whole:
        return np.ones(size)
    codes = [ranks(column) for column in columns]
    is_full_table = math.prod(int(each.max()) + 1 for each in codes) <= size
    if is_full_table and _are_whole(draw.weights):
        return draw.weights
    if not _are_whole(copies):
        return np.ones(size)
    chance = np.exp(sum(np.log(np.bincount(each) / size)[each] for each in codes))
    expected = chance * size * np.median(copies)
    return np.where(copies <= _MOST_TIMES_EXPECTED * expected, np.round(copies), 1.0)


def _are_whole(numbers: Floats) -> bool:
    return np.allclose(numbers, np.round(numbers), rtol=1e-6, atol=0)
