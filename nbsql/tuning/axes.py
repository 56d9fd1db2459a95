"""Columns as the small codes that rules are grown on, and trees as features again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nbsql.data import Cast
from nbsql.kinds import Feature, Rules, Split
from nbsql.sql import Column
from nbsql.tuning.arrays import Flags, Integers, totals
from nbsql.tuning.sample import Sample

LEAST_ROWS = 10 - 1e-9
"""In a leaf, and of a level that a rule names."""

_MOST_LEVELS = 62


class Axis(NamedTuple):
    """Bins, after code 0 for missing; or common levels, then missing, then all the rare ones."""

    cast: Cast
    codes: Integers
    edges: list[float] | None
    levels: list[str] | None
    has_missing: bool

    @property
    def width(self) -> int:
        return len(self.edges or self.levels or ()) + 2


@dataclass
class Node:
    """A leaf; or a split that sends the codes in `chosen` to `yes`.

    Those include a level or a bin, but never the last code.
    """

    axis: Axis | None = None
    chosen: Flags | None = None
    branches: tuple["Node", "Node"] | None = None
    """For yes and for no."""


def axes_of(sample: Sample, casts: Sequence[Cast], bins: int) -> list[Axis]:
    """Those with an edge or a level to ask about."""
    return [axis for cast in casts if (axis := _axis(sample, cast, bins)).width > 2]


def _axis(sample: Sample, cast: Cast, bins: int) -> Axis:
    has_missing = bool(np.isnan(sample.values(cast)).any())
    if cast.form != "level":
        quantiles = sample.quantiles(cast)
        edges = quantiles.edges(bins)
        return Axis(cast, quantiles.bins(edges), edges.tolist(), None, has_missing)
    levels = sample.draw.levels[cast]
    codes = np.nan_to_num(sample.values(cast), nan=len(levels)).astype(np.int64)
    sizes = totals(codes, sample.support, len(levels) + 1)[:-1]
    common = np.argsort(-sizes, kind="stable")[:_MOST_LEVELS]
    common = np.sort(common[sizes[common] >= LEAST_ROWS])
    recoded = np.append(np.full(len(levels), len(common) + 1), len(common))
    recoded[common] = np.arange(len(common))
    return Axis(cast, recoded[codes], None, [levels[code] for code in common], has_missing)


def leaves_of(root: Node, rows: int) -> Integers:
    """The number of each row's leaf."""
    leaves = np.empty(rows, dtype=np.int64)
    waiting, found = [(root, np.arange(rows))], 0
    while waiting:
        node, inside = waiting.pop()
        if node.axis and node.branches and node.chosen is not None:
            goes = node.chosen.take(node.axis.codes.take(inside))
            waiting += zip(node.branches, map(inside.compress, (goes, ~goes)), strict=True)
        else:
            leaves[inside], found = found, found + 1
    return leaves


def as_feature(root: Node, shrinkage: float | None) -> Feature:
    """The tree in its columns' own terms, as yet without a name."""
    columns: list[Column] = []
    tree = _as_split(root, columns)
    assert tree
    return Feature("", tuple(columns), Rules(tree=tree, shrinkage=shrinkage))


def _as_split(node: Node, columns: list[Column]) -> Split | None:
    """Each column that it reads is added to `columns`."""
    if not node.axis or not node.branches or node.chosen is None:
        return None
    cast, _, edges, levels, has_missing = node.axis
    if cast.column not in columns:
        columns.append(cast.column)
    column, chosen = columns.index(cast.column), node.chosen.tolist()
    yes, no = (_as_split(branch, columns) for branch in node.branches)
    missing = chosen[0 if edges else -2] if has_missing else None
    if edges:
        part = None if cast.form == "number" else cast.form
        edge = edges[sum(chosen[1:]) - 1]
        return Split(column, edge=edge, missing=missing, part=part, yes=yes, no=no)
    named = tuple(level for level, goes in zip(levels or (), chosen, strict=False) if goes)
    return Split(column, levels=named, missing=missing, yes=yes, no=no)
