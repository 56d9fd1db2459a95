"""What a kind may ask the counter for. Expressions are over the row `r` of casts."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from nbsql.data import Variable
from nbsql.sql import Sql, Template

_gaussian = Template("kinds/gaussian")


@dataclass(frozen=True)
class Levels:
    """Rows by class and by the values of `keys`."""

    keys: tuple[Sql, ...]
    spell: Callable[..., Sql]
    """Turns the keys into the stored text. It runs once per group, not once per row."""
    keep_missing: bool = False

    def spelt(self, names: Mapping[Sql, Sql]) -> Sql:
        """The stored text, where the keys go by these names."""
        return self.spell(*(names[key] for key in self.keys))

    def grouping(self, all_keys: Iterable[Sql]) -> int:
        """What SQL's GROUPING(all_keys) returns for its groups: a bit for each key left out."""
        return int("".join("0" if key in self.keys else "1" for key in all_keys), 2)


@dataclass(frozen=True)
class Amount:
    """How much a row has of one fixed value. Counting sums it; scoring multiplies by it."""

    value: str
    amount: Sql
    column: int = 0
    """Which of the feature's columns it comes from."""
    factors: tuple[Variable, ...] = ()
    """Working columns that `amount` reads, and that many amounts share."""


@dataclass(frozen=True)
class Bag:
    """A row's terms: the words of a text, the items of a list, the keys of a map."""

    steps: tuple[Sql, ...]
    """The last gives a list of terms. Each after the first knows the one before as `bag`."""

    amounts: Sql | None = None
    """A list beside the terms, over the same `bag` as the last step. Without it each counts 1."""

    tfidf: bool = False
    """Whether amounts are damped, weighed by rarity and scaled so that each row has length 1."""

    normalised: bool = False
    """Whether a row's distinct terms, which each count 1, are scaled to length 1."""

    min_count: int = 1

    by_spelling: bool = False
    """Whether the terms are spellings of one level, of which at most one is known."""

    cutting_step: int | None = None
    """The index of the step that cuts words into fragments, if one does."""

    has_integers: bool = False
    """Whether the terms are integers, which are counted first and spelt afterwards."""

    @property
    def is_scaled(self) -> bool:
        return self.tfidf or self.normalised

    def then(self, step: Sql) -> "Bag":
        return replace(self, steps=(*self.steps, step))


@dataclass(frozen=True)
class Measurement:
    """A number. Counting takes its mean and spread; scoring, its normal density."""

    cell: Sql
    clip: tuple[float, float] | None = None

    @property
    def range(self) -> tuple[float, float]:
        return self.clip or (-math.inf, math.inf)

    @property
    def number(self) -> Sql:
        return _gaussian.clipped(self.cell, *self.clip) if self.clip else self.cell


@dataclass(frozen=True)
class Histogram:
    """A kind's counted bins, of which every `step` neighbours are taken as one."""

    number: Sql
    """A row's merged bin, from 1."""
    names: Sequence[str]
    step: int

    edges: Sequence[float] = ()
    """Empty if no number can be out of range."""
    low: float | None = None
    high: float | None = None
    """Where the outer bins end, if that is known."""
    is_clock: bool = False
    """Whether later values are expected, and ignored."""


Aggregate = Levels | Amount | Bag | Measurement
