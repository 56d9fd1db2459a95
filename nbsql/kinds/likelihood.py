"""Counts become log-probabilities: a kind supplies the formula, and this applies it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from nbsql.kinds.base import Smoother, Smoothing
from nbsql.kinds.parts import IMPOSSIBLE, Weights
from nbsql.sql import Sql, Template

_sql = Template("kinds/likelihood")


class Cell(NamedTuple):
    """What a formula may know about one (value, class) of a feature, as SQL or as numbers."""

    n: Sql | float = Sql("n")
    n_value: Sql | float = Sql("n_value")
    """The value's count in all classes."""
    n_class: Sql | float = Sql("n_class")
    """The count of all values in the class."""
    n_all: Sql | float = Sql("n_all")
    share: Sql | float = Sql("share")
    """The class's share of all rows."""
    k: Sql | float = Sql("k")
    """The number of distinct values."""
    documents: Sql | float = Sql("documents")
    """The class's rows that have the feature. Only the Bernoulli model counts them."""
    sums: Sequence[Sql | float] = (Sql("sum1"), Sql("sum2"))
    """Whatever else the kind asked to be summed over the value's classes."""


Formula = Callable[[Cell], Sql]
Table = dict[str | None, Weights]
"""A feature's log-probabilities by value. None is the missing value, where that is a level."""


def log_of_zero(options: Smoothing) -> float:
    """What the logarithm of an unsmoothed zero becomes."""
    return math.log(options.zero_probability) if options.zero_probability else IMPOSSIBLE


def lidstone(options: Smoothing) -> Formula:
    """The textbook's estimate, with `alpha` added to every count."""
    return lambda cell: _sql.lidstone(cell, options, log_of_zero(options))


def towards_prior(pseudo_rows: float) -> Formula:
    """Smoothing under which a rare value favours no class, however unequal their sizes."""
    return lambda cell: _sql.towards_prior(cell, pseudo_rows)


def dense_tables(
    smoother: Smoother,
    formulas: Mapping[str, Formula],
    domains: Mapping[str, Sequence[str]] | None = None,
) -> dict[str, Table]:
    """Every value by every class, for features small enough to write into SQL.

    `domains` lists a feature's values in order, where that is more than the values observed.
    """
    features_by_formula: dict[Sql, list[str]] = {}
    for feature, formula in formulas.items():
        features_by_formula.setdefault(formula(Cell()), []).append(feature)
    tables: dict[str, Table] = {feature: {} for feature in formulas}
    if formulas:
        query = _sql.dense(
            smoother.statistics.counts, smoother.classes.places, features_by_formula, domains or {}
        )
        for feature, value, weights in smoother.session.rows(query):
            tables[feature][value] = weights
    return tables
