"""A tree of questions, and the SQL that follows it in other databases."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from nbsql.checks import check_choice, check_number, check_whole
from nbsql.data import Cast
from nbsql.errors import OptionError
from nbsql.kinds.bin_names import CALENDAR_PARTS
from nbsql.kinds.categorical import portable_index
from nbsql.kinds.conditions import Answer, Question
from nbsql.kinds.portable import Cases, Row, number
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/rules")
_portable = Template("kinds/portable")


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
            yes=as_split(self.yes),
            no=as_split(self.no),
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

    def settings(self) -> dict[str, Any]:
        """As plain data, without what is None."""
        given = ((name, value) for name, value in vars(self).items() if value is not None)
        return {name: v.settings() if isinstance(v, Split) else v for name, v in given}

    def without_gaps_in(self, columns: Collection[int]) -> "Split":
        yes, no = (branch and branch.without_gaps_in(columns) for branch in (self.yes, self.no))
        missing = None if self.column in columns else self.missing
        return replace(self, missing=missing, yes=yes, no=no)


def as_split(given: Any) -> Any:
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
    return _sql.beside(cell, number(split.edge), wanted == "y", answers == wanted)


def portable_leaf(tree: Split, columns: Sequence[Column], row: Row) -> Sql:
    """A row's leaf by its number; one more where a question is left open."""
    leaves, unanswered = count(1), len(list(tree.paths())) + 1
    cells = {cast: row.cell(cast) for cast in (split.cast(columns) for split in tree.splits())}
    indexed: dict[Cast, list[str | None]] = {}
    for cast in (each for each in cells if each.form == "level"):
        asking = (split for split in tree.splits() if split.cast(columns) == cast)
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
        wanted, inner, rest = ("y", yes, no) if len(yes.arms) <= len(no.arms) else ("n", no, yes)
        first = [(_test(split, cell, answers, "?"), unanswered)] if is_open else []
        return rest.after(*first, (_test(split, cell, answers, wanted), inner.result))

    return Sql(cases(tree, set()).result)
