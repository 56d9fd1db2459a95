"""Short decision trees, grown side by side, a level at a time."""

from collections.abc import Sequence

import numpy as np

from nbsql.tuning.arrays import Flags, Floats, Integers, totals
from nbsql.tuning.axes import LEAST_ROWS, Axis, Node
from nbsql.tuning.sample import Sample

_MOST_COLUMNS_ON_A_PATH = 4
_SHARE_OF_AXES_TRIED = 0.5
_MOST_AXES_TRIED = 12
_LEAST_GAIN_OVER_CHANCE = 1.5

# Rows added to a side or a level, so that a small one cannot look pure by chance.
_SIDE_DAMPING = 5.0
_LEVEL_DAMPING = 10.0


def grow(
    sample: Sample,
    axes: Sequence[Axis],
    bags: Sequence[Integers],
    emphasis: Floats,
    depth: int,
    random: np.random.Generator,
) -> list[Node]:
    """A tree for each bag of rows, which separates the classes of rows weighted by `emphasis`."""
    roots = [Node() for _ in bags]
    codes = np.array([axis.codes for axis in axes], dtype=np.uint8)
    # The parts of a time are several axes of one column.
    names = [axis.cast.column.name for axis in axes]
    columns = np.array([names.index(name) for name in names])
    rows = np.concatenate(bags)
    at = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    nodes, on_path = roots, np.zeros((len(bags), len(axes)), dtype=bool)
    for _ in range(depth):
        has_room = on_path.sum(axis=1, keepdims=True) < _MOST_COLUMNS_ON_A_PATH
        lots = random.random(on_path.shape).argsort(axis=1)
        drawn = lots < np.clip(_SHARE_OF_AXES_TRIED * len(axes), 2, _MOST_AXES_TRIED)
        frontier = _Frontier(sample, rows, at, emphasis, random.random(len(nodes)))
        best, chosen = frontier.best_splits(axes, np.where(has_room, drawn, on_path[:, columns]))
        splitting = np.flatnonzero(best >= 0)
        if not len(splitting):
            break
        children: list[Node] = []
        for index in splitting:
            node, axis = nodes[index], axes[best[index]]
            node.axis, node.chosen = axis, chosen[index, : axis.width]
            node.branches = Node(), Node()
            children += reversed(node.branches)
        on_path[splitting, columns[best[splitting]]] = True
        nodes, on_path = children, np.repeat(on_path[splitting], 2, axis=0)
        going_on = best[at] >= 0
        rows, at = rows[going_on], at[going_on]
        at = 2 * (np.cumsum(best >= 0) - 1)[at] + chosen[at, codes[best[at], rows]]
    return roots


class _Frontier:
    """The nodes at one depth of all trees. Entry i is the row `rows[i]` in the node `at[i]`."""

    def __init__(
        self, sample: Sample, rows: Integers, at: Integers, emphasis: Floats, lots: Floats
    ) -> None:
        nodes = len(lots)
        self._rows, self._at = rows, at
        self._labels, self._weights = sample.labels[rows], emphasis[rows]
        self._support = sample.support[rows]
        sizes = totals(self._labels * nodes + at, self._weights, len(sample.classes), nodes)
        total = np.maximum(sizes.sum(axis=0), 1e-300)
        self._shares = sizes / total
        gini = 1 - (self._shares**2).sum(axis=0)
        by_chance = gini * totals(at, self._weights**2 / self._support, nodes) / total
        self._least_gains = _LEAST_GAIN_OVER_CHANCE * by_chance + 1e-9
        self._can_split = (gini > 1e-9) & (totals(at, self._support, nodes) >= 2 * LEAST_ROWS)
        # Levels have no order, so each node ranks them by one class, drawn by its share.
        self._ranking_class = (np.cumsum(self._shares, axis=0) < lots).sum(axis=0)

    def best_splits(self, axes: Sequence[Axis], tried: Flags) -> tuple[Integers, Flags]:
        """Each node's best axis among those `tried`, or -1; and the codes that it sends to yes."""
        best_gains = self._least_gains.copy()
        best = np.full(len(best_gains), -1)
        chosen = np.zeros((len(best_gains), max(axis.width for axis in axes)), dtype=bool)
        for index, axis in enumerate(axes):
            trying = tried[:, index] & self._can_split
            if not trying.any():
                continue
            table = self._tabulate(axis, trying)
            ranking = self._ranking_class[trying]
            gains, codes = _split_bins(table) if axis.edges else _split_levels(table, ranking)
            better = gains > best_gains[trying] * (1 + 1e-9)
            nodes = np.flatnonzero(trying)[better]
            best_gains[nodes], best[nodes] = gains[better], index
            chosen[nodes, : axis.width] = codes.T[better]
        return best, chosen

    def _tabulate(self, axis: Axis, trying: Flags) -> Floats:
        """By code and node: the rows, their weight, then each class's excess over its share."""
        shares = self._shares[:, trying]
        classes, nodes = shares.shape
        entries = np.flatnonzero(trying.take(self._at))
        cells = axis.codes.take(self._rows.take(entries)) * nodes
        cells += (np.cumsum(trying) - 1).take(self._at.take(entries))
        keys = (self._labels.take(entries) + 2) * (axis.width * nodes) + cells
        table = totals(keys, self._weights.take(entries), classes + 2, axis.width, nodes)
        table[0] = totals(cells, self._support.take(entries), axis.width, nodes)
        table[1] = table[2:].sum(axis=0)
        table[2:] -= table[1] * shares[:, None]
        return table


def _split_bins(table: Floats) -> tuple[Floats, Flags]:
    """The best edge for each node, with missing values on the side that suits them."""
    running = np.cumsum(table, axis=1)
    whole, below = running[:, -1:], running[:, 1:-1]
    gains, cuts = _best_cuts(below, whole)
    missing_below = np.ones(len(gains), dtype=bool)
    if table[0, 0].any():
        other_gains, other_cuts = _best_cuts(below - table[:, :1], whole)
        missing_below = gains * (1 + 1e-9) >= other_gains
        gains, cuts = np.maximum(gains, other_gains), np.where(missing_below, cuts, other_cuts)
    codes = np.arange(table.shape[1])[:, None] <= cuts + 1
    # A node that has seen no missing value sends one with most of its rows.
    mostly_below = 2 * below[0, cuts, np.arange(len(cuts))] >= whole[0, 0]
    codes[0] = np.where(table[0, 0] > 0, missing_below, mostly_below)
    return gains, codes


def _split_levels(table: Floats, ranking_class: Integers) -> tuple[Floats, Flags]:
    """The best set of levels for each node. Rare and unseen ones always answer no."""
    nodes, present = np.arange(table.shape[2]), table[0] > 0
    ranked = table[np.minimum(ranking_class + 2, len(table) - 1), :, nodes].T
    order = np.argsort(np.round(ranked / (table[1] + _LEVEL_DAMPING), 12), axis=0, kind="stable")
    running = np.cumsum(table[:, order, nodes], axis=1)
    gains, cuts = _best_cuts(running, running[:, -1:])
    codes = np.empty(order.shape, dtype=bool)
    codes[order, nodes] = np.arange(len(order))[:, None] <= cuts
    # No is the side of the rare levels, or else of missing values, or else of most rows.
    mostly_chosen = 2 * running[0, cuts, nodes] > running[0, -1]
    flipped = np.where(present[-1], codes[-1], np.where(present[-2], codes[-2], mostly_chosen))
    codes = (codes ^ flipped) & present
    return gains * codes[:-2].any(axis=0), codes


def _best_cuts(sides: Floats, whole: Floats) -> tuple[Floats, Integers]:
    """Each node's largest fall in Gini impurity, and which of the `sides` gives it."""
    rows, weights, excess = sides[0], sides[1], sides[2:]
    gains = np.einsum("ckn,ckn->kn", excess, excess)
    gains *= 1 / (weights + _SIDE_DAMPING) + 1 / (whole[1] - weights + _SIDE_DAMPING)
    gains *= np.minimum(rows, whole[0] - rows) >= LEAST_ROWS
    best = gains.max(axis=0)
    # Empty bins make ties, and the middle of a tie leaves the widest margin.
    tied = np.cumsum(gains >= best * (1 - 1e-9), axis=0)
    return best, (2 * tied >= tied[-1]).argmax(axis=0)
