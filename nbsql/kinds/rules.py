"""Short rules over several columns: the leaves of one tree, counted like levels."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from itertools import count
from typing import Any

from nbsql.data import Cast
from nbsql.kinds.aggregates import Levels
from nbsql.kinds.base import Feature
from nbsql.kinds.categorical import (
    Categorical,
    known_index,
    known_level,
    spell_level,
)
from nbsql.kinds.conditions import Answer, describe
from nbsql.kinds.discrete import Discrete, numbered_lookup
from nbsql.kinds.portable import Numbered, Row
from nbsql.kinds.splits import Indexed, Split, answers_to, as_split, portable_leaf
from nbsql.kinds.terms import ByClass, LogProbabilities, Lookup, Scope
from nbsql.sql import Column, Sql, Template, literal

_sql = Template("kinds/rules")
_discrete = Template("kinds/discrete")

# Under y = a XOR b, the first question gains nothing itself, yet the second is useless without it.
_OWED_TO_EARLIER = 0.25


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
        return list(dict.fromkeys(split.cast(columns) for split in self.tree.splits()))

    def aggregates(self, feature: Feature) -> list[Levels]:
        cells = {
            cast: spell_level(cast.column, cast.ref) if cast.form == "level" else cast.ref
            for cast in feature.casts
        }
        leaf = self._nested_cases(feature.columns, cells, {})
        return [Levels((leaf,), partial(_discrete.name_of, self.value_order(feature.columns)))]

    def score_terms(self, feature: Feature, table: LogProbabilities, scope: Scope) -> list[Lookup]:
        cells = {cast: cast.ref for cast in feature.casts}
        indexed: Indexed = {}
        for cast in (each for each in feature.casts if each.form == "level"):
            if cast.column.name in scope.levels:
                cells[cast], indexed[cast] = known_index(cast, scope)
            else:
                cells[cast] = known_level(cast, scope)
        if scope.few_rows and all(cast in indexed or cast.form != "level" for cast in cells):
            leaf = self._walk(feature, cells, indexed, scope)
        else:
            leaf = self._nested_cases(feature.columns, cells, indexed)
        leaf = scope.define("routed", f"leaf_{feature.name}", leaf)
        return [numbered_lookup(feature, leaf, self.value_order(feature.columns))]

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
        leaves = [
            (name, path) for name, path in zip(names, self._paths, strict=True) if name in rows
        ]
        below: dict[tuple[bool, ...], list[ByClass]] = {}
        for name, path in leaves:
            for depth in range(1, len(path) + 1):
                below.setdefault(_turns(path[:depth]), []).append(rows[name])
        log_p = {
            turns: list(map(_log_sum, zip(*each, strict=True))) for turns, each in below.items()
        }
        for name, path in leaves:
            shares: dict[int, ByClass] = {}
            before = nothing = [0.0] * len(rows[name])
            for depth, answer in enumerate(path, 1):
                after, column = log_p[_turns(path[:depth])], answer.question.column
                steps = zip(shares.get(column, nothing), before, after, strict=True)
                shares[column], before = [share + new - old for share, old, new in steps], after
            yield from ((name, column, share) for column, share in shares.items())

    def settings(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda pairs: {k: v for k, v in pairs if v is not None})

    def value_order(self, columns: Sequence[Column]) -> list[str]:
        return [describe(path, columns) for path in self._paths]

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
    def _paths(self) -> list[list[Answer]]:
        return list(self.tree.paths())

    def _nested_cases(
        self, columns: Sequence[Column], cells: Mapping[Cast, Sql], indexed: Indexed
    ) -> Sql:
        leaves = count(1)

        def cases(split: Split | None) -> Sql:
            if not split:
                return literal(next(leaves))
            cast, yes, no = split.cast(columns), cases(split.yes), cases(split.no)
            if cast not in indexed:
                return _sql.branch(split, cells[cast], yes, no)
            answers = answers_to(split, indexed[cast])
            chosen = [index for index, answer in enumerate(answers, 1) if answer == "y"]
            return _sql.branch_by_index(chosen, answers, cells[cast], yes, no)

        return cases(self.tree)

    def _walk(
        self, feature: Feature, cells: Mapping[Cast, Sql], indexed: Indexed, scope: Scope
    ) -> Sql:
        """Answer every question, then follow the answers: far less to plan than nested CASEs."""
        splits = list(self.tree.splits())
        inner, leaves, nodes = count(1), count(len(splits) + 1), [0] * (2 * len(splits))

        def number(split: Split | None) -> int:
            if not split:
                return next(leaves)
            own = next(inner)
            nodes[2 * own - 2 : 2 * own] = number(split.yes), number(split.no)
            return own

        number(self.tree)
        casts = [split.cast(feature.columns) for split in splits]
        following = _sql.next_nodes(
            _sql.numbers(cells.values()),
            [list(cells).index(cast) + 1 for cast in casts],
            [math.nan if split.edge is None else split.edge for split in splits],
            [answers_to(s, indexed.get(cast)) for s, cast in zip(splits, casts, strict=True)],
            nodes,
        )
        following = scope.define("combined", f"next_{feature.name}", following)
        return _sql.walk(following, max(map(len, self._paths)), len(splits))


def _turns(path: Sequence[Answer]) -> tuple[bool, ...]:
    return tuple(answer.said_yes for answer in path)


def _log_sum(logs: Sequence[float]) -> float:
    top = max(logs)
    return top + math.log(sum(math.exp(each - top) for each in logs))


def _entropy(masses: Sequence[float]) -> float:
    """Of the classes, times their total mass."""
    total = sum(masses)
    return -sum(mass * math.log(mass / total) for mass in masses if mass > 0)
