"""A kind says how it counts, how it smooths, what it adds to a score, and how it reads."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Generic

from typing_extensions import TypeVar

from nbsql.data import Cast, Classes, Statistics, WeightedRows
from nbsql.errors import DataError, ModelError
from nbsql.kinds.aggregates import Aggregate, Histogram, Levels
from nbsql.kinds.portable import PortableTerm, Row
from nbsql.kinds.terms import IMPOSSIBLE, ByClass, Route, Scope, Term
from nbsql.sql import Column, Family, Session, Sql

NUMBERS: frozenset[Family] = frozenset({"integer", "float", "boolean", "text"})
K = TypeVar("K", bound="Kind", default=Any)


@dataclass(frozen=True)
class Smoothing:
    """The options that turn counts into probabilities."""

    alpha: float = 1.0
    smoothing_k: float | None = None
    zero_probability: float = 0.0
    variance: str = "sample"

    constant_class: str = "pooled"
    """The variance of a class in which a number is constant: the "pooled" one, or the "floor"."""

    @property
    def log_of_zero(self) -> float:
        """What the logarithm of an unsmoothed zero becomes."""
        return math.log(self.zero_probability) if self.zero_probability else IMPOSSIBLE


@dataclass(frozen=True)
class Smoother:
    """What a kind has at hand while it smooths."""

    session: Session
    statistics: Statistics
    classes: Classes
    options: Smoothing

    dense: bool = True
    """Whether to list every value in every class, or observed pairs and a default per class."""


@dataclass(frozen=True)
class Kind(ABC):
    """An event model. Its fields are its settings, stored with the model as JSON."""

    name: ClassVar[str]
    families: ClassVar[frozenset[Family]]
    """The column types it can read."""
    table: ClassVar[str] = "log_probabilities"
    """Where smoothing puts it."""

    relation: ClassVar[str] = "="
    """What people read between a column and one of its values."""
    is_curve: ClassVar[bool] = False
    """Whether its `distribution` is a fitted curve, not rows that were counted."""
    is_interaction: ClassVar[bool] = False
    """Whether it adds what columns say together, beside features that read them singly."""

    @classmethod
    def prepare(cls, features: Sequence["Feature"], rows: WeightedRows) -> Sequence["Feature"]:
        """Fix the settings that depend on the whole training set, such as bin edges."""
        return features

    @abstractmethod
    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        """The form in which it reads its columns."""

    @abstractmethod
    def aggregates(self, feature: "Feature") -> Sequence[Aggregate]:
        """What to count."""

    def domain(self, columns: Sequence[Column]) -> Sql | None:
        """A list of the values that take part in smoothing even if no row had them."""
        return None

    @abstractmethod
    def smooth(self, feature: "Feature", smoother: Smoother) -> Sql:
        """A query from `counts`, `moments`, `idf` and `classes` to rows of its `table`.

        Features whose queries are the same share one.
        """

    def score_terms(self, feature: "Feature", table: Any, scope: Scope) -> Sequence[Term]:
        """What it adds to a row's score. By default, what it counts."""
        return [each for each in self.aggregates(feature) if not isinstance(each, Levels)]

    def portable_terms(self, feature: "Feature", table: Any, row: Row) -> Sequence[PortableTerm]:
        """The same for another database, but for whatever all classes share."""
        raise ModelError(f"The {self.name} kind of {feature.name!r} is scored only in DuckDB.")

    def route(self, feature: "Feature", scope: Scope) -> Route | None:
        """The questions that lead to a row's value, by its place in `value_order`, if any do."""
        return None

    def most_held_values(self, columns: Sequence[Column], classes: int) -> float:
        """How many values a query may hold. With more, it reads them from the model's table."""
        return math.inf

    def without_evidence_from(self, feature: "Feature", absent: Collection[str]) -> "Feature":
        """So that gaps in the absent columns add nothing."""
        return feature

    def shares(
        self, feature: "Feature", table: Any
    ) -> Iterator[tuple[str | None, int, ByClass]] | None:
        """(value, column, that column's share of the log-probabilities), if columns share one."""
        return None

    def shown(self, feature: "Feature") -> Sql | None:
        """What an explanation shows in place of the row's own cell."""
        return None

    @classmethod
    def distribution(cls, features: Sequence["Feature"], statistics: Statistics) -> Sql | None:
        """(feature, value, rank, class, n) for people to read, where the counts are not that."""
        return None

    def value_order(self, columns: Sequence[Column]) -> Sequence[str] | None:
        """The stored values in their natural order, if they have one."""
        return None

    def histogram(self, cast: Cast, most_bins: int) -> Histogram | None:
        """For drift: its values as ranges of one number, if they are that."""
        return None

    def stored_range(self, position: int) -> tuple[float, float] | None:
        """For drift: the least and the greatest that it expects in that one of its columns."""
        return None

    def counts_terms(self, columns: Sequence[Column]) -> bool:
        """Whether a row has many values, rather than one."""
        return False

    def cautious(self) -> "Kind":
        """With a `distribution` that claims no more about the rows than the statistics show."""
        return self

    def information(
        self, feature: "Feature", table: Any, shares: ByClass
    ) -> Sequence[float] | None:
        """For an interaction: the nats per row that it owes to each column, if not all alike."""
        return None

    def most_per_row(self, columns: Sequence[Column]) -> float | None:
        """The most that a row of weight 1 adds to a value's count. None: 1 for each repeat."""
        return 1.0

    def spoken(self, columns: Sequence[Column], values: Sequence[str], most: int = 0) -> list[str]:
        """Values of its distribution, for people. Neighbours may share one of `most` names."""
        return list(values)

    def example(self, columns: Sequence[Column], value: str) -> Sequence[Any]:
        """A cell for each column, which together have this value. A bag of "" is empty."""
        return [value]

    def mentions(self, columns: Sequence[Column]) -> Mapping[str, Collection[tuple[Cast, Any]]]:
        """For each value that is a condition, the levels and edges in it, each with its cast."""
        return {}

    def vouches_for(self, columns: Sequence[Column], common: Collection[str], named: Any) -> bool:
        """Whether many rows stand behind a level or an edge, given its own `common` values."""
        return named in common

    @property
    def learns_from_labels(self) -> bool:
        """Whether `prepare` looks at the classes, and so must not see a held-out fold."""
        return False

    def restricted_to(self, classes: Collection[str]) -> "Kind":
        """Without whatever it keeps about other classes."""
        return self

    def settings(self) -> dict[str, Any]:
        """Its fields as plain data, from which the registry can make it again."""
        return asdict(self)

    def _set(self, **values: Any) -> None:
        """Store checked settings on a frozen instance."""
        vars(self).update(values)


@dataclass(frozen=True)
class Feature(Generic[K]):
    """One or more columns under a kind, and the weight of their contribution."""

    name: str
    columns: tuple[Column, ...]
    kind: K
    weight: float = 1.0

    @property
    def casts(self) -> list[Cast]:
        return self.kind.casts(self.columns)

    @property
    def cell(self) -> Sql:
        """The first cast, which for most kinds is the only one."""
        return self.casts[0].ref

    def with_settings(self, **settings: Any) -> "Feature[K]":
        return replace(self, kind=replace(self.kind, **settings))


def check_spread(feature: str, deviation: float) -> None:
    """Refuse numbers whose squares no double can hold."""
    if deviation and not 1e-140 < deviation < 1e140:
        raise DataError(
            f"The numbers in {feature!r} are too large or too small to square. "
            "Rescale them, or use the binned kind."
        )


def by_kind(features: Iterable[Feature]) -> dict[type[Kind], list[Feature]]:
    """Features grouped by the class of their kind."""
    groups: dict[type[Kind], list[Feature]] = {}
    for feature in features:
        groups.setdefault(type(feature.kind), []).append(feature)
    return groups


def columns_of(features: Iterable[Feature]) -> list[Column]:
    """Each column that the features read, once."""
    return list(dict.fromkeys(column for feature in features for column in feature.columns))


def casts_of(features: Iterable[Feature]) -> list[Cast]:
    """Each cast that the features need, once."""
    return list(dict.fromkeys(cast for feature in features for cast in feature.casts))
