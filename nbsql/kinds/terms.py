"""What a kind may add to a score, and what it has at hand to say so."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from nbsql.data import Cast, Variable
from nbsql.kinds.aggregates import Amount, Bag, Measurement
from nbsql.sql import Sql
from nbsql.sql.columns import fresh_name

IMPOSSIBLE = -1e200
"""Stands for the logarithm of zero. Unlike minus infinity, zero times it is zero."""

ByClass = Sequence[float]


@dataclass(frozen=True)
class LogProbabilities:
    """One feature's part of that table. A large one leaves its rows in the database."""

    size: int = 0
    """About how many values it has."""
    pairs: int = 0
    defaults: ByClass = ()
    """For a large feature: what a pair gets that is not listed."""
    rows: Mapping[str | None, ByClass] | None = field(default_factory=dict)
    """By value, where None is the missing one."""
    idf: Mapping[str | None, float] = field(default_factory=dict)
    spellings: Mapping[str, str] = field(default_factory=dict)
    """Levels by their plain spelling."""

    @cached_property
    def indexes(self) -> dict[Cast, tuple[Sql, list[str | None]]]:
        """What `known_index` has written, since every rule on the column asks again."""
        return {}


@dataclass(frozen=True)
class Gaussians:
    """One feature's part of that table."""

    means: ByClass
    mean_rests: ByClass
    variances: ByClass


@dataclass(frozen=True)
class Covariances:
    """One feature's part of that table, by class and then by column."""

    means: Sequence[Sequence[float]]
    matrices: Sequence[Sequence[Sequence[float]]]


Table = LogProbabilities | Gaussians | Covariances


class Fork(NamedTuple):
    """Whether a number is at most `edge`, or a level is among `levels`. A leaf is its number."""

    cell: Sql
    yes: "Fork | int"
    no: "Fork | int"
    edge: float | None = None
    levels: Sequence[str] | None = None
    missing: bool | None = None
    """The answer for a gap. With None, or for an unknown level, the row reaches no leaf."""
    known: Sequence[str | None] | None = None
    """If the cell is no text but an index among these levels, or one more for an unknown one."""


class Route(NamedTuple):
    """How a row finds its value. One that reaches no leaf gets the number after the last."""

    root: Fork
    leaves: int


@dataclass(frozen=True)
class Lookup:
    """Adds the log-probability of the one value that a row has, if training saw it."""

    value: Sql
    """As the tables spell it."""
    index: Sql | None = None
    """The same as a position in `values`, from 1; one past the end if it is unknown."""
    values: Sequence[str | None] = ()
    amount: Sql | None = None
    column: int = 0
    route: Route | None = None
    """In place of `value` and `index`, where the scope `walks`."""


@dataclass(frozen=True)
class Formula:
    """Adds whatever the kind works out for itself. Both functions take a class index."""

    score: Callable[[Sql | int], Sql]
    by_column: Callable[[Sql], Sql] | None = None
    """A list of each column's share of it, if there are several."""


Term = Lookup | Amount | Bag | Measurement | Formula

Step = Literal["given", "read", "found", "combined", "routed", "looked_up", "gathered"]


@dataclass(eq=False)
class Scope:
    """The working columns of a scoring query. Each step sees those of the steps before it."""

    levels: Mapping[str, LogProbabilities]
    """The table of each column that is a feature of few levels."""

    walks: bool = False
    """Whether routes are followed as data, which is quick to plan, or else written out."""

    is_ascii: bool = False
    """Whether every text is known to be."""

    by_column: bool = False
    """Whether terms must say which column they come from, as for an explanation."""

    holds: bool = True
    """Whether large constants get names, or else stand where they are used."""

    leaves: Sql | None = None
    """Once the routes have been walked, the list of where they led."""

    steps: dict[Step, dict[Sql, Variable]] = field(default_factory=dict)
    held: dict[Step, dict[Sql, Variable]] = field(default_factory=dict)
    _taken: set[bytes] = field(default_factory=set)

    def define(self, step: Step, label: str, expression: Sql) -> Sql:
        """A name for the expression, which is worked out once however many terms use it."""
        return self._named(self.steps.setdefault(step, {}), label, expression).ref

    def shortest(self, expression: Any) -> Sql:
        """Its name, if another term has found it already."""
        found = self.steps.get("found", {}).get(expression)
        return found.ref if found else expression

    def hold(self, step: Step, label: str, constant: Sql) -> Sql:
        """A name for a large constant, in that step only. In a lambda it would be built anew."""
        if not self.holds:
            return Sql(f"({constant})")
        return self._named(self.held.setdefault(step, {}), label, constant).name

    def _named(self, variables: dict[Sql, Variable], label: str, expression: Sql) -> Variable:
        if expression not in variables:
            variables[expression] = Variable(fresh_name(label, self._taken), expression)
        return variables[expression]
