"""The multinomial, complement and Bernoulli models over count columns, lists and maps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nbsql.checks import check_whole
from nbsql.data import Cast
from nbsql.errors import OptionError
from nbsql.kinds.aggregates import Amount, Bag
from nbsql.kinds.base import NUMBERS, Feature, Kind, Smoother
from nbsql.kinds.portable import Counted, Numbered, PortableTerm, Row, counted_terms, times
from nbsql.limits import check_limit
from nbsql.sql import Column, Sql, Template
from nbsql.sql.columns import SPARSE_ROW
from nbsql.sql.fragments import texts

_sql = Template("kinds/vectors")

MOST_HELD_NUMBERS = 10_000
"""A vocabulary this small is written into the SQL, so that macros need no table."""


def is_collection(column: Column) -> bool:
    """Whether the column is a whole vector by itself."""
    return column.family in ("list", "map")


def smooth_terms(feature: Feature, model: str, bag: Bag, smoother: Smoother) -> Sql:
    """The query for a bag of terms under one of the three models."""
    options = smoother.options
    if model == "bernoulli" and not options.alpha and not options.zero_probability:
        raise OptionError(
            f"The Bernoulli model of {feature.name!r} needs alpha or zero_probability above 0: "
            "unsmoothed, a term found in all of a class's rows has infinite odds."
        )
    # Under TF-IDF, counts are no longer occurrences; rare terms were dropped while counting.
    min_count = 1 if bag.tfidf else bag.min_count
    formula = {
        "multinomial": _sql.multinomial,
        "complement": _sql.complement,
        "bernoulli": _sql.bernoulli,
    }[model]
    query = formula(options, min_count, smoother.dense)
    return _sql.with_idf(query) if bag.tfidf else query


@dataclass(frozen=True)
class Vector(Kind):
    """A feature is either several numeric columns, or one LIST or MAP column.

    width: the terms are the numbers below this, as in a sparse matrix, even those that no row has.
    """

    families = NUMBERS | {"list", "map"}

    width: int | None = None

    def __post_init__(self) -> None:
        if self.width is not None:
            check_limit("columns of a sparse matrix", check_whole("width", self.width, 1))

    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(c, c.family if c.family in ("list", "map") else "count") for c in columns]

    def aggregates(self, feature: Feature) -> Sequence[Amount | Bag]:
        if is_collection(feature.columns[0]):
            return [self._bag(feature)]
        return [Amount(c.column.name, c.ref, number) for number, c in enumerate(feature.casts)]

    def domain(self, columns: Sequence[Column]) -> Sql | None:
        if is_collection(columns[0]):
            return _sql.numbers_below(self.width) if self.width else None
        return texts(column.name for column in columns)

    def smooth(self, feature: Feature, smoother: Smoother) -> Sql:
        return smooth_terms(feature, self.name, Bag(()), smoother)

    def portable_terms(self, feature: Feature, table: Any, row: Row) -> Sequence[PortableTerm]:
        if is_collection(feature.columns[0]):
            return [Counted(row.terms(feature.casts[0]))]
        return [times(row, cast, table.rows[cast.column.name]) for cast in feature.casts]

    def most_held_values(self, columns: Sequence[Column], classes: int) -> float:
        return MOST_HELD_NUMBERS // classes if is_collection(columns[0]) else math.inf

    def counts_terms(self, columns: Sequence[Column]) -> bool:
        return True

    def most_per_row(self, columns: Sequence[Column]) -> float | None:
        """A map's amounts have no bound. The values of count columns are only their names."""
        return {"list": None, "map": math.inf}.get(columns[0].family, 0.0)

    def example(self, columns: Sequence[Column], value: str) -> list[Any]:
        terms = [value] if value else []
        bags = {"list": terms, "map": dict.fromkeys(terms, 1)}
        return [bags.get(column.family, int(column.name == value)) for column in columns]

    def _bag(self, feature: Feature) -> Bag:
        column = feature.columns[0]
        if column.family == "list":
            return Bag((_sql.items(feature.cell),))
        steps = _sql.entries(feature.cell, column.name), _sql.keys()
        return Bag(steps, _sql.amounts(), has_integers=column.type == SPARSE_ROW)


@dataclass(frozen=True)
class Multinomial(Vector):
    """Each occurrence is drawn from the class's distribution over the terms."""

    name = "multinomial"


@dataclass(frozen=True)
class Complement(Vector):
    """Scores a class by how badly all the other classes fit (Rennie et al., 2003)."""

    name = "complement"


@dataclass(frozen=True)
class Bernoulli(Vector):
    """Each term is present or absent, and absence counts.

    Terms share no total, so each numeric column is a feature of its own.
    """

    name = "bernoulli"

    def aggregates(self, feature: Feature) -> Sequence[Amount | Bag]:
        if is_collection(feature.columns[0]):
            # A map's keys are distinct already.
            once = [_sql.distinct()] if feature.columns[0].family == "list" else []
            bag = self._bag(feature)
            return [replace(bag, steps=(*bag.steps, *once, _sql.with_document()), amounts=None)]
        x = feature.cell
        return [Amount("present", _sql.is_present(x)), Amount("absent", _sql.is_absent(x))]

    def domain(self, columns: Sequence[Column]) -> Sql | None:
        return (
            super().domain(columns) if is_collection(columns[0]) else texts(["present", "absent"])
        )

    def smooth(self, feature: Feature, smoother: Smoother) -> Sql:
        if is_collection(feature.columns[0]):
            return super().smooth(feature, smoother)
        return _sql.presence(smoother.options)

    def portable_terms(self, feature: Feature, table: Any, row: Row) -> Sequence[PortableTerm]:
        cast = feature.casts[0]
        if is_collection(cast.column):
            return counted_terms(row, cast, table, Counted(row.terms(cast), distinct=True))
        return [Numbered(_sql.presence_index(row.cell(cast)), ["present", "absent"])]

    def counts_terms(self, columns: Sequence[Column]) -> bool:
        return is_collection(columns[0])

    def most_per_row(self, columns: Sequence[Column]) -> float:
        return 1.0

    def example(self, columns: Sequence[Column], value: str) -> list[Any]:
        is_bag = is_collection(columns[0])
        return super().example(columns, value) if is_bag else [int(value == "present")]
