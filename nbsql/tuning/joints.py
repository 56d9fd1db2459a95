"""Which columns to count together: many drawn at random, and pairs picked by their gradient."""

import math
import random
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from nbsql.data import Cast
from nbsql.kinds import Binned, Feature
from nbsql.kinds.edges import choose_edges
from nbsql.kinds.joint import Joint
from nbsql.sql import Sql, Template
from nbsql.tuning.candidates import Candidate, Nominator, Role
from nbsql.tuning.held_out import HeldOut

_sql = Template("tuning/joints")

_MOST_COLUMNS = 48
_COARSE_BINS = (3, 4, 5)
_MOST_MEMBERS = 10
_FEWEST_CELLS, _MOST_CELLS, _MOST_CELLS_PER_ROW = 8, 100_000, 20

_PAIRED_COLUMNS = 24
_PAIR_BINS = 16
MOST_PAIRS = 8
_MOST_PAIR_ROWS = 1_000_000


class Axis(NamedTuple):
    """A column as one side of a joint's table."""

    name: str
    cast: Cast
    edges: tuple[float, ...] | None
    levels: int


class JointSearch:
    def __init__(
        self,
        nominator: Nominator,
        held_out: HeldOut,
        singles: Sequence[Candidate],
        contributions: Sql,
    ) -> None:
        self._nominator, self._held_out = nominator, held_out
        self._sample = sample = nominator.sample
        self._found: set[frozenset[Axis]] = set()
        self._most_cells = min(_MOST_CELLS_PER_ROW * sample.examples.size, _MOST_CELLS)
        columns = {n: each.feature for n, each in enumerate(singles) if each.role is Role.COLUMN}
        keyed, keys = held_out.keyed(list(columns.values()))
        query = _sql.strengths(sample, contributions, held_out.rows, keyed, list(columns), keys)
        most_levels = max(sample.examples.size / 10, 32)
        usable = [
            (columns[number], strength, levels)
            for number, strength, levels in sample.session.rows(query)
            if levels > 1 and (levels <= most_levels or isinstance(columns[number].kind, Binned))
        ][:_MOST_COLUMNS]
        self._strengths = [strength for _, strength, _ in usable]
        self._axes = self._make_axes([(feature, levels) for feature, _, levels in usable])

    def random_joints(self, count: int) -> list[Candidate]:
        """Of every size from a few cells to more than the rows can fill. Weights sort them out."""
        chance = random.Random(0)
        drawn = []
        for number in range(count if len(self._axes) > 1 else 0):
            cells = _FEWEST_CELLS * (self._most_cells / _FEWEST_CELLS) ** ((number + 0.5) / count)
            # Every other joint favours strong columns; the rest give weak ones their chance.
            waits = [chance.expovariate(max(s, 1e-4) if number % 2 else 1) for s in self._strengths]
            members: list[Axis] = []
            for column in sorted(range(len(waits)), key=waits.__getitem__)[:_MOST_MEMBERS]:
                axis = self._axes[column][chance.choice(_COARSE_BINS)]
                if len(members) >= 2 and _cells([*members, axis]) > cells:
                    break
                members.append(axis)
            drawn.append(sorted(members, key=lambda axis: axis.name))
        return self._nominate(drawn)

    def best_pairs(self, residuals: Sql) -> list[Candidate]:
        """The pairs in whose cells the model's errors agree more than chance would have it."""
        axes = [by_bins[_PAIR_BINS] for by_bins in self._axes[:_PAIRED_COLUMNS]]
        pairs = list(filter(self._is_new, combinations(axes, 2)))
        if not pairs:
            return []
        keyed, keys = self._held_out.keyed([self._feature("", [axis]) for axis in axes])
        binary, most_errors = len(self._sample.classes) == 2, _MOST_PAIR_ROWS // len(pairs)
        numbered = [[axes.index(axis) + 1 for axis in pair] for pair in pairs]
        query = _sql.best_pairs(residuals, keyed, keys, numbered, binary, most_errors, MOST_PAIRS)
        return self._nominate([pairs[index] for (index,) in self._sample.session.rows(query)])

    def _make_axes(self, columns: Sequence[tuple[Feature, int]]) -> list[dict[int, Axis]]:
        """For each column, its axis at each number of bins. Levels are never merged."""
        sizes = (*_COARSE_BINS, _PAIR_BINS)
        binned = [f.casts[0] for f, _ in columns if isinstance(f.kind, Binned)]
        requests = [(cast, "quantile", bins) for cast in binned for bins in sizes]
        chosen = dict(zip(requests, choose_edges(requests, self._sample.examples), strict=True))

        def axis(feature: Feature, levels: int, bins: int) -> Axis:
            edges = chosen.get((feature.casts[0], "quantile", bins))
            if edges is None:
                return Axis(feature.name, feature.casts[0], None, levels)
            has_missing = levels > len(feature.kind.edges) + 1
            return Axis(feature.name, feature.casts[0], tuple(edges), len(edges) + 1 + has_missing)

        return [{bins: axis(*column, bins) for bins in sizes} for column in columns]

    def _is_new(self, members: Sequence[Axis]) -> bool:
        return frozenset(members) not in self._found and _cells(members) <= self._most_cells

    def _nominate(self, drawn: Sequence[Sequence[Axis]]) -> list[Candidate]:
        candidates = []
        for members in filter(self._is_new, drawn):
            self._found.add(frozenset(members))
            name = self._nominator.name(" × ".join(axis.name for axis in members))
            candidates.append(Candidate(self._feature(name, members), Role.JOINT))
        return candidates

    def _feature(self, name: str, members: Sequence[Axis]) -> Feature:
        calendar = [None if a.cast.form in ("number", "level") else a.cast.form for a in members]
        kind = Joint(
            [axis.edges for axis in members], calendar, shrinkage=self._nominator.shrinkage
        )
        return Feature(name, tuple(axis.cast.column for axis in members), kind)


def _cells(members: Sequence[Axis]) -> int:
    return math.prod(axis.levels for axis in members)
