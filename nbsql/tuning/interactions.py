"""The candidates over several columns: the leaves of trees, and a Gaussian with covariance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from nbsql.data import Cast
from nbsql.kinds import Covariance, Feature
from nbsql.tuning import held_out
from nbsql.tuning.arrays import Floats
from nbsql.tuning.axes import Node, as_feature, axes_of, leaves_of
from nbsql.tuning.candidates import Candidate, Role
from nbsql.tuning.pairs import best_pairs, grid
from nbsql.tuning.sample import FOLDS, Sample
from nbsql.tuning.trees import grow

_MOST_COVARYING_COLUMNS = 64
_MOST_COVARIANCES = 50_000

_PAIR_BINS = 16
_MOST_PAIRED_COLUMNS = 24

_TREE_BINS = 64
_MOST_TREE_COLUMNS = 64
_MOST_COLUMNS_TIMES_CLASSES = 1_200
_TWINS_PER_ROUND = 6
_FIRST_DEPTH = 6
_MOST_BAG_ROWS = 3_000

# A tree flatters the rows that grew it, and its twin alone undersells the two together.
_TRUST_IN_OWN_ROWS = 0.85


def for_covariance(sample: Sample, casts: Sequence[Cast]) -> Iterator[Candidate]:
    """Over the first of the `casts` that are measurements."""
    most = min(_MOST_COVARYING_COLUMNS, math.isqrt(_MOST_COVARIANCES // len(sample.classes)))
    numbers = [cast for cast in casts if cast.form == "number"]
    measured = ((cast, scale) for cast in numbers if (scale := sample.quantiles(cast).scale))
    scales = dict(islice(measured, most))
    if len(scales) > 1:
        columns = [scale.standardise(sample.values(cast)) for cast, scale in scales.items()]
        lows, highs, centres, deviations = zip(*scales.values(), strict=True)
        kind = Covariance(lows, highs, centres, deviations, sample.unit)
        feature = Feature("covariance", tuple(cast.column for cast in scales), kind)
        contributions = held_out.of_covariance(sample, np.column_stack(columns))
        yield Candidate((feature,), Role.COVARIANCE, contributions)


def for_pairs(sample: Sample, casts: Sequence[Cast], errors: Floats) -> Iterator[Candidate]:
    """Grids over two of the first `casts`, where the model's `errors` ask for one."""
    axes = axes_of(sample, casts[:_MOST_PAIRED_COLUMNS], _PAIR_BINS)
    for pair in best_pairs(sample, axes, errors):
        if (root := grid(sample, pair)).branches:
            yield _as_candidate(sample, root)


class Forest:
    """Grows trees over the first `casts`, a few in each round, and deeper in each."""

    def __init__(self, sample: Sample, casts: Sequence[Cast]) -> None:
        most = min(_MOST_TREE_COLUMNS, _MOST_COLUMNS_TIMES_CLASSES // len(sample.classes))
        self._axes = axes_of(sample, casts[:most], _TREE_BINS)
        self._sample, self._depth = sample, _FIRST_DEPTH
        self._random = np.random.default_rng(0)

    def next_round(self, likelihoods: Floats) -> Iterator[Candidate]:
        """Trees that attend to the judged rows whose own class has a low probability.

        They come as twins, each grown on half of the folds, so every row is new to one of them.
        """
        if len(self._axes) < 2:
            return
        sample, random = self._sample, self._random
        doubts = np.sqrt(1 - likelihoods + 1e-6)
        emphasis = sample.votes.copy()
        emphasis[: sample.judged] *= doubts / doubts.mean()
        halves = [random.permutation(FOLDS)[sample.folds] % 2 == 0 for _ in range(_TWINS_PER_ROUND)]
        bags = [np.flatnonzero(side)[:_MOST_BAG_ROWS] for half in halves for side in (half, ~half)]
        roots = grow(sample, self._axes, bags, emphasis, self._depth, random)
        self._depth += 1
        for half, *pair in zip(halves, roots[::2], roots[1::2], strict=True):
            first, second = (_as_candidate(sample, root) for root in pair)
            unseen = np.where(half[: sample.judged], second.contributions, first.contributions)
            for twin in (first, second):
                if twin.leaves > 1:
                    mixed = unseen + _TRUST_IN_OWN_ROWS * (twin.contributions - unseen)
                    yield replace(twin, contributions=mixed, unseen=unseen)


def with_its_feature(sample: Sample, candidate: Candidate) -> Candidate:
    """A tree in its columns' own terms. Any other candidate has its features already."""
    if not candidate.tree:
        return candidate
    feature = as_feature(candidate.tree, sample.shrinkage(_pseudo_rows(sample)))
    return replace(candidate, features=(feature,))


def _as_candidate(sample: Sample, root: Node) -> Candidate:
    leaves = leaves_of(root, len(sample))
    contributions = held_out.of_cells(sample, leaves, _pseudo_rows(sample))
    return Candidate((), Role.RULES, contributions, tree=root, leaves=int(leaves.max()) + 1)


def _pseudo_rows(sample: Sample) -> float:
    return max(2.0, math.sqrt(len(sample.classes)))
