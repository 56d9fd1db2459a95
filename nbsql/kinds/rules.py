"""Short rules over several columns: the leaves of one tree, counted like levels."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import Any

from nbsql.checks import check_choice, check_number, check_whole
from nbsql.data import Cast
from nbsql.errors import OptionError
from nbsql.kinds.aggregates import Levels
from nbsql.kinds.base import Feature
from nbsql.kinds.bin_names import CALENDAR_PARTS
from nbsql.kinds.categorical import (
    Categorical,
    known_index,
    known_level,
    portable_index,
    spell_level,
)
from nbsql.kinds.conditions import Answer, Question, describe
from nbsql.kinds.discrete import Discrete, numbered_lookup
from nbsql.kinds.portable import Cases, Numbered, Row
from nbsql.kinds.portable import number as portable_number
from nbsql.kinds.terms import ByClass, LogProbabilities, Lookup, Scope
from nbsql.sql import Column, Sql, Template, literal

_sql = Template("kinds/rules")
_portable = Template("kinds/portable")
_discrete = Template("kinds/discrete")

# Under y = a XOR b, the first question gains nothing itself, yet the second is useless without it.
_OWED_TO_EARLIER = 0.25

Indexed = dict[Cast, list[str | None]]
"""The levels that a query knows by their index, which is quicker to compare than their text."""


@dataclass(frozen=True)
class Split(Question):
    """A question, and where each answer leads. A branch of None is a leaf."""

    yes: "Split | None" = None
    no: "Split | None" = None

    def __post_init__(self) -> None:
        check_whole("A split's column", self.column, 0)
        if self.part is not None:
            check_choice("part", self.part, CALENDAR_PARTS)
        if self.missing not in (True, False, None) or (self.edge is None) == (not self.levels):
            raise OptionError("A split needs either an edge or levels, and a way for gaps to go.")
        vars(self).update(
            edge=None if self.levels else check_number("An edge", self.edge, -math.inf),
            levels=tuple(map(str, self.levels)) if self.levels else None,
            yes=_as_split(self.yes),
            no=_as_split(self.no),
        )

    def paths(self) -> Iterator[list[Answer]]:
        """The answers on the way to each leaf, `yes` before `no`."""
        for said_yes, branch in ((True, self.yes), (False, self.no)):
            for rest in branch.paths() if branch else [[]]:
                yield [Answer(self, said_yes), *rest]

    def splits(self) -> Iterator["Split"]:
        yield self
        for branch in filter(None, (self.yes, self.no)):
            yield from branch.splits()

    def without_gaps_in(self, columns: Collection[int]) -> "Split":
        yes, no = (branch and branch.without_gaps_in(columns) for branch in (self.yes, self.no))
        missing = None if self.column in columns else self.missing
        return replace(self, missing=missing, yes=yes, no=no)


@dataclass(frozen=True)
class Rules(Discrete):
    """Each leaf of `tree` is a level, named by its conditions. `auto` grows these."""

    name = "rules"
    families = Categorical.families
    is_interaction = True

    tree: Split

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(tree=_as_split(self.tree))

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
        columns, leaves, unanswered = feature.columns, count(1), len(self._paths) + 1
        cells = {cast: row.cell(cast) for cast in feature.casts}
        indexed: Indexed = {}
        for cast in (each for each in feature.casts if each.form == "level"):
            asking = (split for split in self.tree.splits() if split.cast(columns) == cast)
            named = [level for split in asking for level in split.levels or ()]
            cells[cast], indexed[cast] = portable_index(cast, row, named)

        def cases(split: Split | None, answered: set[tuple[Cast, int]]) -> Cases:
            """Only the smaller branch is nested, since SQLite parses only a few nested CASEs."""
            if not split:
                return Cases([], next(leaves))
            cast = split.cast(columns)
            answers, cell = _answers(split, indexed.get(cast)), cells[cast]
            if cast in indexed and cast.column.name not in row.levels:
                answers = answers[:-1] + "n"
            is_open = "?" in answers and (cast, answers.count("?")) not in answered
            below = answered | {(cast, answers.count("?"))}
            yes, no = cases(split.yes, below), cases(split.no, below)
            wanted, inner, rest = (
                ("y", yes, no) if len(yes.arms) <= len(no.arms) else ("n", no, yes)
            )
            first = [(_test(split, cell, answers, "?"), unanswered)] if is_open else []
            return rest.after(*first, (_test(split, cell, answers, wanted), inner.result))

        leaf = row.define("combined", f"leaf_{feature.name}", Sql(cases(self.tree, set()).result))
        return [Numbered(leaf, self.value_order(columns))]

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
            answers = _answers(split, indexed[cast])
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
            [_answers(s, indexed.get(cast)) for s, cast in zip(splits, casts, strict=True)],
            nodes,
        )
        following = scope.define("combined", f"next_{feature.name}", following)
        return _sql.walk(following, max(map(len, self._paths)), len(splits))


def _as_split(given: Any) -> Any:
    return Split(**given) if isinstance(given, Mapping) else given


def _answers(split: Split, values: Sequence[str | None] | None) -> str:
    """y, n or ? for each of a column's levels, a gap, and an unknown level; or for a gap alone."""
    gap = {True: "y", False: "n", None: "?"}[split.missing]
    if values is None:
        return gap
    chosen = set(split.levels or ())
    return "".join("y" if level in chosen else "n" for level in values[:-1]) + gap + "?"


def _test(split: Split, cell: Sql, answers: str, wanted: str) -> Sql:
    """Whether a row gives the wanted one of `_answers`."""
    if split.edge is None:
        return _sql.among(
            cell,
            *(
                [n for n, each in enumerate(answers, 1) if (each == wanted) == side]
                for side in (True, False)
            ),
        )
    if wanted == "?":
        return _portable.is_missing(cell)
    return _sql.beside(cell, portable_number(split.edge), wanted == "y", answers == wanted)


def _turns(path: Sequence[Answer]) -> tuple[bool, ...]:
    return tuple(answer.said_yes for answer in path)


def _log_sum(logs: Sequence[float]) -> float:
    top = max(logs)
    return top + math.log(sum(math.exp(each - top) for each in logs))


def _entropy(masses: Sequence[float]) -> float:
    """Of the classes, times their total mass."""
    total = sum(masses)
    return -sum(mass * math.log(mass / total) for mass in masses if mass > 0)
