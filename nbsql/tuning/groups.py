"""Which column, if any, says that rows belong together: a customer's visits, a speaker's words."""

import math
from collections.abc import Sequence

import numpy as np

from nbsql.data import Cast
from nbsql.planning.profile import is_named_like_an_id
from nbsql.sql import Column
from nbsql.tuning.arrays import Floats, ranks
from nbsql.tuning.drawing import Draw

_LEAST_GROUPS = 10
_LEAST_SHARE_OF_REPEATS = 0.1
_LEAST_STANDARD_ERRORS = 5.0
_MOST_COLUMNS = 50


def default_group(draw: Draw, ids: Sequence[Column]) -> Column | None:
    """The id that repeats, and has the name of one or gathers rows that are alike."""
    best, best_score = None, _LEAST_STANDARD_ERRORS
    for column in ids:
        hashes = draw.hashes[column.name]
        present = hashes[~np.isnan(hashes)]
        groups = len(np.unique(present))
        if groups < _LEAST_GROUPS or len(present) - groups < _LEAST_SHARE_OF_REPEATS * len(hashes):
            continue
        if is_named_like_an_id(column):
            return column
        # A column of few values is a category, such as a region, whose levels new rows share.
        if groups**2 >= len(present):
            score = _likeness(draw, draw.values.get(Cast(column, "number"), hashes), ids)
            best, best_score = (column, score) if score > best_score else (best, best_score)
    return best


def _likeness(draw: Draw, keys: Floats, ids: Sequence[Column]) -> float:
    """By how many standard errors rows with one key are more alike than those with the next.

    Under a measurement, such as an age, neighbouring values are alike too.
    """
    order = np.argsort(keys, kind="stable")[: np.count_nonzero(~np.isnan(keys))]
    same = np.diff(keys[order]) == 0
    features = [values for cast, values in draw.values.items() if cast.column not in ids]
    scores = []
    for values in [draw.labels, *features[:_MOST_COLUMNS]]:
        distances = np.abs(np.diff(ranks(values)[order]))
        error = distances.std() * math.sqrt(1 / same.sum() + 1 / (~same).sum())
        scores.append((distances[~same].mean() - distances[same].mean()) / (error or 1))
    return float(max(scores))
