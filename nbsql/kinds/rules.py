"""Short rules over several columns: the leaves of one tree, counted like levels."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from itertools import count
from operator import add, sub
from typing import Any

from nbsql.data import Cast
from nbsql.kinds.aggregates import Levels
from nbsql.kinds.base import Feature
from nbsql.kinds.categorical import Categorical, known_index, known_level, spell_level
from nbsql.kinds.conditions import Answer, describe
from nbsql.kinds.discrete import Discrete, numbered_lookup
from nbsql.kinds.portable import Numbered, Row
from nbsql.kinds.splits import Split, as_split, portable_leaf
from nbsql.kinds.terms import ByClass, Fork, LogProbabilities, Lookup, Route, Scope
from nbsql.sql import Column, Sql, Template, literal

_sql = Template("kinds/rules")
_discrete = Template("kinds/discrete")

# Under y = a XOR b, the first question gains nothing itself, yet the second is useless without it.
_OWED_TO_EARLIER = 0.25

Cell = tuple[Sql, Sequence[str | None] | None]
"""A number, a level, or the index of one among those given, which is quicker to compare."""


@dataclass(frozen=True)
class Rules(Discrete):
    """Each leaf of `tree` is a level, named by its conditions. `auto` grows these."""

    name = "rules"
    families = Categorical.families
    is_interaction = True

    tree: Split

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(tree=as_split(self.tree))

    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(columns[column], form) for column, form in self._asked]

    def aggregates(self, feature: Feature) -> list[Levels]:
        cells = {
            cast: (spell_level(cast.column, cast.ref) if cast.form == "level" else cast.ref, None)
            for cast in feature.casts
        }
        leaf = _nested_cases(self._route(feature.columns, cells).root)
        return [Levels((leaf,), partial(_discrete.name_of, self.value_order(feature.columns)))]

    def route(self, feature: Feature, scope: Scope) -> Route:
        return self._route(feature.columns, {cast: _cell(cast, scope) for cast in feature.casts})

    def score_terms(self, feature: Feature, table: LogProbabilities, scope: Scope) -> list[Lookup]:
        route = self.route(feature, scope)
        if scope.walks:
            return [numbered_lookup(feature, route)]
        leaf = scope.define("routed", f"leaf_{feature.name}", _nested_cases(route.root))
        return [numbered_lookup(feature, leaf)]

    def portable_terms(self, feature: Feature, table: LogProbabilities, row: Row) -> list[Numbered]:
        leaf = portable_leaf(self.tree, feature.columns, row)
        leaf = row.define("combined", f"leaf_{feature.name}", leaf)
        return [Numbered(leaf, self.value_order(feature.columns))]

    def without_evidence_from(self, feature: Feature, absent: Collection[str]) -> Feature:
        numbers = {n for n, column in enumerate(feature.columns) if column.name in absent}
        return feature.with_settings(tree=self.tree.without_gaps_in(numbers))

    def shares(
        self, feature: Feature, table: LogProbabilities
    ) -> Iterator[tuple[str, int, ByClass]]:
        """Each answer gives its column ln P(that answer | the answers before it, class)."""
        rows, names = table.rows or {}, self.value_order(feature.columns)
        leaves = iter(names)

        def below(split: Split | None) -> tuple[ByClass, list[tuple[str, dict[int, ByClass]]]]:
            """ln P(reaching it | class), and each leaf's shares of the answers from there on."""
            if not split:
                name = next(leaves)
                return rows.get(name, ()), [(name, {})] if name in rows else []
            sides = [side for side in (below(split.yes), below(split.no)) if side[1]]
            whole = list(map(_log_sum, zip(*(log_ps for log_ps, _ in sides), strict=True)))
            start = nothing if split is self.tree else whole
            for log_ps, found in sides:
                step = list(map(sub, log_ps, start))
                for _, own in found:
                    own[split.column] = list(map(add, own.get(split.column, nothing), step))
            return whole, [leaf for _, found in sides for leaf in found]

        nothing = [0.0] * len(next(iter(rows.values()), ()))
        return ((name, *share) for name, own in below(self.tree)[1] for share in own.items())

    def settings(self) -> dict[str, Any]:
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        return {k: v for k, v in own.items() if v is not None} | {"tree": self.tree.settings()}

    def value_order(self, columns: Sequence[Column]) -> list[str]:
        if (key := tuple(columns)) not in self._names:
            self._names[key] = [describe(path, columns) for path in self._paths]
        return self._names[key]

    def information(
        self, feature: Feature, table: LogProbabilities, shares: ByClass
    ) -> list[float]:
        """A question has what its answer adds to those before it, and a part of what follows."""
        rows, nats = table.rows or {}, [0.0] * len(feature.columns)
        leaves = iter(self.value_order(feature.columns))

        def joint(split: Split | None, above: set[int]) -> list[float]:
            """P(a row gets here, and is of each class)"""
            if not split:
                log_ps = rows.get(next(leaves), [-math.inf] * len(shares))
                return [share * math.exp(each) for share, each in zip(shares, log_ps, strict=True)]
            yes, no = (joint(branch, above | {split.column}) for branch in (split.yes, split.no))
            both = list(map(math.fsum, zip(yes, no, strict=True)))
            gain = max(_entropy(both) - _entropy(yes) - _entropy(no), 0)
            for column in above | {split.column}:
                nats[column] += gain if column == split.column else _OWED_TO_EARLIER * gain
            return both

        joint(self.tree, set())
        return nats

    def mentions(self, columns: Sequence[Column]) -> dict[str, set[tuple[Cast, Any]]]:
        return {
            name: {
                (question.cast(columns), named)
                for question, _ in path
                for named in question.levels or [question.edge]
                if not question.part
            }
            for name, path in zip(self.value_order(columns), self._paths, strict=True)
        }

    @cached_property
    def _asked(self) -> list[tuple[int, Any]]:
        return list(dict.fromkeys((split.column, split.form) for split in self.tree.splits()))

    @cached_property
    def _paths(self) -> list[list[Answer]]:
        return list(self.tree.paths())

    @cached_property
    def _names(self) -> dict[tuple[Column, ...], list[str]]:
        return {}

    def _route(self, columns: Sequence[Column], cells: Mapping[Cast, Cell]) -> Route:
        leaves = count(1)
        by_question = {(columns.index(cast.column), cast.form): cells[cast] for cast in cells}

        def fork(split: Split | None) -> Any:
            if not split:
                return next(leaves)
            cell, known = by_question[split.column, split.form]
            yes, no = fork(split.yes), fork(split.no)
            return Fork(cell, yes, no, split.edge, split.levels, split.missing, known)

        return Route(fork(self.tree), next(leaves) - 1)


def _cell(cast: Cast, scope: Scope) -> Cell:
    if cast.form != "level":
        return cast.ref, None
    if table := scope.levels.get(cast.column.name):
        index, levels = known_index(cast, table)
        return scope.define("found", f"index_{cast.column.name}", index), levels
    return known_level(cast, scope), None


def _nested_cases(node: Fork | int) -> Sql:
    if not isinstance(node, Fork):
        return literal(node)
    yes, no = _nested_cases(node.yes), _nested_cases(node.no)
    if node.known is None:
        return _sql.branch(node, yes, no)
    wanted = {*(node.levels or ()), *([None] if node.missing else [])}
    chosen = [index for index, level in enumerate(node.known, 1) if level in wanted]
    return _sql.branch_by_index(
        node.cell, chosen, len(node.known) - (node.missing is None), yes, no
    )


def _log_sum(logs: Sequence[float]) -> float:
    top = max(logs)
    return top + math.log(sum(math.exp(each - top) for each in logs))


def _entropy(masses: Sequence[float]) -> float:
    """Of the classes, times their total mass."""
    total = sum(masses)
    return -sum(mass * math.log(mass / total) for mass in masses if mass > 0)
