"""Pairs of columns in whose cells the model's errors agree, each cut into a grid."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from nbsql.tuning.arrays import Floats, totals
from nbsql.tuning.axes import LEAST_ROWS, Axis, Node
from nbsql.tuning.sample import Sample

_MOST_PAIRS = 8
_MOST_CELLS = 400
_LEAST_STANDARD_ERRORS = 3.0

_LEAST_ERROR = 0.05
_MOST_ERRORS_IN_ALL_PAIRS = 2_000_000
_DAMPING = 5.0


def best_pairs(sample: Sample, axes: Sequence[Axis], errors: Floats) -> list[tuple[Axis, Axis]]:
    """`errors` are probabilities less the truth, by class and judged row.

    A cell's errors sum to G and their squares to S. Then (G^2 - S) / (S + damping) is about what
    a correction there would gain on new rows, and has mean 0 if the errors are only noise.
    """
    errors = errors[:1] if len(errors) == 2 else errors
    most = _MOST_ERRORS_IN_ALL_PAIRS // max(len(axes) * (len(axes) - 1) // 2, 1)
    rows, classes = (each[:most] for each in np.nonzero(np.abs(errors.T) > _LEAST_ERROR))
    support = sample.support[rows]
    per_observation = errors[classes, rows] * sample.votes[rows] / support
    powers = [support * per_observation**power for power in (1, 2, 4)]
    codes = [axis.codes[rows] for axis in axes]
    gains = {}
    for first, second in combinations(range(len(axes)), 2):
        cells = (classes * axes[first].width + codes[first]) * axes[second].width + codes[second]
        sums, squares, fourths = (np.bincount(cells, each) for each in powers)
        gain = ((sums**2 - squares) / (squares + _DAMPING)).sum()
        variance = 2 * (np.maximum(squares**2 - fourths, 0) / (squares + _DAMPING) ** 2).sum()
        if gain > _LEAST_STANDARD_ERRORS * np.sqrt(variance) + 1e-3:
            gains[first, second] = round(gain, 6)
    best = sorted(gains, key=gains.__getitem__, reverse=True)[:_MOST_PAIRS]
    return [(axes[first], axes[second]) for first, second in best]


def grid(sample: Sample, pair: tuple[Axis, Axis]) -> Node:
    """Halves the rows again and again. It never sees a label, so it flatters no row."""
    first, second = pair
    cells = first.codes * second.width + second.codes
    sizes = totals(cells, sample.support, first.width, second.width)
    return _halved(pair, sizes, max(LEAST_ROWS, sizes.sum() / _MOST_CELLS))


def _halved(pair: tuple[Axis, Axis], sizes: Floats, least_rows: float) -> Node:
    total = sizes.sum()
    if total < 2 * least_rows:
        return Node()
    margins = sizes.sum(axis=1), sizes.sum(axis=0)
    smaller_sides = []
    for axis, margin in zip(pair, margins, strict=True):
        running = margin.cumsum()
        smaller = np.minimum(running, total - running)
        smaller[0 if axis.edges else -2] = 0  # A question needs an edge or a level.
        smaller_sides.append(smaller)
    side = int(smaller_sides[1].max() > smaller_sides[0].max())
    cut, axis = smaller_sides[side].argmax(), pair[side]
    if smaller_sides[side][cut] < least_rows:
        return Node()
    chosen = np.arange(axis.width) <= cut
    if axis.levels:
        chosen &= margins[side] > 0
    inside = chosen if side else chosen[:, None]
    yes, no = (_halved(pair, sizes * each, least_rows) for each in (inside, ~inside))
    return Node(axis, chosen, (yes, no))
