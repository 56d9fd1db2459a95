"""Which column, if any, says that rows belong together: a customer's visits, a speaker's words."""

import math
from collections.abc import Sequence

import numpy as np

from nbsql.data import Cast, WeightedRows
from nbsql.planning.profile import is_named_like_an_id
from nbsql.sql import Column, Template
from nbsql.tuning.arrays import Floats, ranks
from nbsql.tuning.drawing import Draw

_sql = Template("tuning/sample")

_LEAST_GROUPS = 10
_LEAST_SHARE_OF_REPEATS = 0.1
_LEAST_STANDARD_ERRORS = 5.0
_MOST_COLUMNS = 50


def default_group(rows: WeightedRows, draw: Draw, ids: Sequence[Column]) -> Column | None:
    """The id that repeats, and has the name of one or gathers rows that are alike."""
    best, best_score = None, _LEAST_STANDARD_ERRORS
    for column in ids:
        hashes = draw.hashes[column.name]
        present = hashes[~np.isnan(hashes)]
        groups = len(np.unique(present))
        if groups < _LEAST_GROUPS:
            continue
        repeats = len(present) - groups >= _LEAST_SHARE_OF_REPEATS * len(hashes)
        if is_named_like_an_id(column) and (repeats or _repeats_in_copies(rows, draw, column)):
            return column
        # A column of few values is a category, such as a region, whose levels new rows share.
        if repeats and groups**2 >= len(present):
            score = _likeness(draw, draw.values.get(Cast(column, "number"), hashes), ids)
            best, best_score = (column, score) if score > best_score else (best, best_score)
    return best


def _repeats_in_copies(rows: WeightedRows, draw: Draw, column: Column) -> bool:
    """The draw makes one row of a group whose rows are all alike, so only the input can say."""
    if not draw.is_whole or (draw.weights == 1).all():
        return False
    share: float = rows.session.value(_sql.share_of_repeats(rows.relation, column.name))
    return share >= _LEAST_SHARE_OF_REPEATS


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
