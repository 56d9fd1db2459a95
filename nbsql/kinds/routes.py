"""Following many routes at once, by a query whose length does not grow with them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from nbsql.kinds.discrete import position
from nbsql.kinds.terms import Fork, Route
from nbsql.sql import Sql, Template
from nbsql.sql.fragments import doubles, integers

_sql = Template("kinds/routes")


class Walk(NamedTuple):
    """A list of the cells that forks ask about, and the forks as constant lists."""

    cells: Sql
    forks: dict[str, Sql]
    roots: list[int]
    depth: int

    offsets: list[int]
    """The routes' leaves are numbered in one run, each route's from its offset."""

    def leaves(self, cells: Sql, forks: Sequence[Sql]) -> Sql:
        """A list of each route's leaf, given names for the cells and for each of the `forks`."""
        return _sql.leaves(cells, self.roots, self.depth, *forks)

    def leaves_alone(self, cells: Sql) -> Sql:
        """The same as one expression, which brings the forks with it."""
        forks = list(map(_sql.fork, self.forks))
        return _sql.with_forks(self.forks, self.leaves(cells, forks))


def walk(routes: Sequence[Route]) -> Walk:
    forks = [fork for route in routes for fork in _forks(route.root)]
    named: dict[Sql, dict[str, None]] = {}
    for fork in forks:
        named.setdefault(fork.cell, {}).update(dict.fromkeys(fork.levels or ()))
    cell_numbers = {cell: number for number, cell in enumerate(named, 1)}
    offsets = [0, *accumulate(route.leaves + 1 for route in routes)]
    fork_numbers = {id(fork): number for number, fork in enumerate(forks, 1)}
    starts, ways = [], list[int]()
    for route, offset in zip(routes, offsets, strict=False):
        nowhere = -(offset + route.leaves + 1)
        for fork in _forks(route.root):
            yes, no = (
                fork_numbers[id(node)] if isinstance(node, Fork) else -(offset + node)
                for node in (fork.yes, fork.no)
            )
            gap = {True: yes, False: no, None: nowhere}[fork.missing]
            starts.append(len(ways) + 1)
            if chosen := set(fork.levels or ()):
                ways += [gap, *(yes if level in chosen else no for level in named[fork.cell])]
                ways += [no, nowhere]
            else:
                ways += [yes, no, gap]
    known = {fork.cell: fork.known for fork in forks}
    return Walk(
        _sql.cells(_coded(cell, list(levels), known[cell]) for cell, levels in named.items()),
        {
            "asks": integers([cell_numbers[fork.cell] for fork in forks]),
            "edges": doubles([fork.edge for fork in forks]),
            "starts": integers(starts),
            "ways": integers(ways),
        },
        [fork_numbers[id(route.root)] for route in routes],
        max(_depth(route.root) for route in routes),
        offsets,
    )


def _coded(cell: Sql, named: Sequence[str], known: Iterable[str | None] | None) -> Sql:
    """A level as 0 for a gap, its position among the named, one more, or for an unknown two."""
    if not named:
        return cell
    other = len(named) + 1
    if known is None:
        return _sql.code_of_text(cell, position(cell, named), other)
    codes = {None: 0} | {level: code for code, level in enumerate(named, 1)}
    return _sql.code_of_index(cell, [*(codes.get(level, other) for level in known), other + 1])


def _forks(node: Fork | int) -> Iterator[Fork]:
    waiting = [node]
    while waiting:
        if isinstance(node := waiting.pop(), Fork):
            yield node
            waiting += node.no, node.yes


def _depth(node: Fork | int) -> int:
    return 1 + max(_depth(node.yes), _depth(node.no)) if isinstance(node, Fork) else 0
