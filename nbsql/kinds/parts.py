"""What a kind may add to a row's score. Weights are listed by the classes' places."""

from collections.abc import Sequence
from dataclasses import dataclass

from nbsql.kinds.tallies import Bag
from nbsql.sql import Column, Sql

IMPOSSIBLE = -1e200
"""Stands for the logarithm of zero. Unlike minus infinity, zero times it is zero."""

Weights = Sequence[float]


@dataclass(frozen=True)
class Lookup:
    """Adds `rows[index]`, counted from 1, times `scale` if there is one."""

    index: Sql
    rows: Sequence[Weights]
    scale: Sql | None = None


@dataclass(frozen=True)
class Product:
    """Adds `term` times the class's weight."""

    term: Sql
    weights: Weights
    presence_of: Sql | None = None
    """A reading, if the term is just 1 where that is present and 0 where it is missing."""


@dataclass(frozen=True)
class Inline:
    """A contribution small enough to write into the SQL. Its expressions are over codes."""

    feature: str
    columns: Sequence[Column]
    """The columns whose cells an explanation shows."""
    lookups: Sequence[Lookup] = ()
    products: Sequence[Product] = ()
    shown: Sql | None = None
    """What it shows instead."""
    title: str | None = None
    """What it calls the part, if not by the feature's name."""


@dataclass(frozen=True)
class Joined:
    """Adds the weights of a row's terms, found by a join.

    A wide table has (value, w1, w2, ...). With many classes that would be mostly filler, so a
    sparse table has (value, base, lifts), and a weight is `base + unseen[place] + lift`.
    """

    feature: str | None
    """None if several features share the table, which then has `feature` and `shown` columns and
    holds weighted values."""
    bag: Bag
    table: str
    unseen: Weights | None = None
    """Given for a sparse table only."""
    shown: Sql | None = None
    """The value to show in an explanation, if that is not the term `value` as it stands."""
    weight: float = 1.0


Part = Inline | Joined
