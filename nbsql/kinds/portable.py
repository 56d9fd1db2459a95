"""What a kind says, and has at hand, to be scored in SQL that other databases run too."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple, Protocol

from nbsql.data import Cast
from nbsql.kinds.bin_names import Edge
from nbsql.kinds.terms import IMPOSSIBLE, ByClass, LogProbabilities
from nbsql.sql import Sql, Template

_sql = Template("kinds/portable")

Step = Literal["read", "derived", "found", "combined", "compared"]


class Numbered(NamedTuple):
    """Adds the log-probability of the value there, from 1. One past the end adds nothing."""

    position: Sql
    values: Sequence[str | None]
    amount: Sql | None = None


class Counted(NamedTuple):
    """Adds that of each known term in a query of (value, amount)."""

    terms: Sql
    distinct: bool = False
    tfidf: bool = False
    scaled: bool = False


class Addends(NamedTuple):
    """Adds an expression for each class."""

    by_class: Sequence[Sql]


PortableTerm = Numbered | Counted | Addends


class Row(Protocol):
    """One row in another database. Each step sees the working columns of those before it."""

    levels: Mapping[str, LogProbabilities]
    """The table of each column that is a feature of few levels."""

    def cell(self, cast: Cast) -> Sql:
        """A finite number or a text, or NULL for a gap."""

    def define(self, step: Step, label: str, expression: Sql) -> Sql:
        """A name for the expression, which is worked out once however many terms use it."""

    def level(self, cast: Cast, levels: Sequence[str], aliases: Mapping[str, str | None]) -> Sql:
        """A cell's index among the levels, a gap and anything else. `aliases` are plain."""

    def position(self, label: str, text: Sql, texts: Sequence[str]) -> Sql:
        """A text's index among the texts and anything else."""

    def terms(self, cast: Cast, tokeniser: Any = None) -> Sql:
        """A query of (value, amount): the terms of a list, a map, or a text under a `Text`."""

    def greatest(self, numbers: Sequence[Sql]) -> Sql: ...


class Cases(NamedTuple):
    """A whole number: the result of the first (test, result) that holds."""

    arms: Sequence[tuple[Sql, Sql | int]]
    otherwise: int

    def after(self, *arms: tuple[Sql, Sql | int]) -> "Cases":
        return Cases([*arms, *self.arms], self.otherwise)

    @property
    def result(self) -> Sql | int:
        return _sql.first_of(self.arms, self.otherwise) if self.arms else self.otherwise


def number(value: float) -> Sql:
    """SQLite can misread digits that lie nearly halfway between two doubles: those get more."""
    digits = repr(value := float(value))
    is_safe = abs(Decimal(digits) - Decimal(value)) < Decimal(math.ulp(value)) * 49 / 100
    return Sql(digits if is_safe else f"{value:.17e}")


def flushed(value: float, tiny: float) -> Sql:
    """A constant, or 0 where it is too small to matter and might underflow."""
    return number(value if abs(value) >= tiny else 0)


def bounded(x: Sql, tiny: float, huge: float) -> Sql:
    """PostgreSQL raises an error where a product overflows or underflows."""
    return _sql.bounded(x, *(number(float(f"{each:.0e}")) for each in (tiny, huge)))


def bin_index(x: Sql, edges: Sequence[Edge], until: float | None = None) -> Sql:
    """A number's index among the bins, a gap and anything later than `until`."""

    def search(low: int, high: int) -> Cases:
        """Only the lowest third is nested, since SQLite parses only a few nested CASEs."""
        if low == high:
            return Cases([], low + 1)
        middle = low + (high - low - 1) // 3
        test = _sql.below(x, number(edges[middle].number), edges[middle].goes_below)
        return search(middle + 1, high).after((test, search(low, middle).result))

    late = [] if until is None else [(_sql.above(x, number(until)), len(edges) + 3)]
    return Sql(search(0, len(edges)).after((_sql.is_missing(x), len(edges) + 2), *late).result)


def times(row: Row, cast: Cast, log_ps: ByClass) -> Addends:
    """A count times each log-probability."""
    x, label = row.cell(cast), f"amount_{cast.column.name}"

    def amount(log_p: float) -> Sql:
        limits = (1e-300, 1e100) if abs(log_p) > math.sqrt(-IMPOSSIBLE) else (1e-100, 1e302)
        return row.define("found", label, bounded(x, *limits))

    return Addends([_sql.times(amount(each), number(each)) for each in log_ps])


def counted_terms(
    row: Row, cast: Cast, table: LogProbabilities, terms: Counted
) -> list[PortableTerm]:
    """With the term NULL, which under the Bernoulli model is the row itself."""
    if not (all_absent := (table.rows or {}).get(None)):
        return [terms]
    cell = row.cell(Cast(cast.column, "text"))
    return [terms, Addends([_sql.if_there(cell, number(each)) for each in all_absent])]
