"""A kind is three things: how it counts, how counts are smoothed, and what it adds to a score."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar, Generic

from typing_extensions import TypeVar

from nbsql.data import Cast, Classes, Statistics, Variable, WeightedRows
from nbsql.errors import DataError
from nbsql.kinds.parts import Part
from nbsql.kinds.tallies import Tally
from nbsql.sql import Column, Family, Session, Sql

NUMBERS: frozenset[Family] = frozenset({"integer", "float", "boolean", "text"})
K = TypeVar("K", bound="Kind", default=Any)


@dataclass(frozen=True)
class Kind(ABC):
    """An event model. Its fields are its settings, stored with the model as JSON.

    Class methods take all of a model's features of the kind, so that one query can serve them.
    """

    name: ClassVar[str]
    families: ClassVar[frozenset[Family]]
    """The column types it can read."""

    @classmethod
    def prepare(cls, features: Sequence["Feature"], examples: WeightedRows) -> Sequence["Feature"]:
        """Fix the settings that depend on the whole training set, such as bin edges."""
        return features

    @abstractmethod
    def readings(self, columns: Sequence[Column]) -> list[Cast]:
        """The form in which it reads its columns."""

    @abstractmethod
    def tallies(self, feature: "Feature") -> list[Tally]:
        """What to count."""

    @classmethod
    @abstractmethod
    def parts(cls, features: Sequence["Feature"], smoother: "Smoother") -> Iterable[Part]:
        """Smooth the counts, and say what each feature adds to a row's score."""

    @classmethod
    def distribution(cls, features: Sequence["Feature"], statistics: Statistics) -> Sql | None:
        """(feature, value, rank, class, n) for people to read, where the counts are not that."""
        return None

    def value_order(self, columns: Sequence[Column]) -> Sequence[str] | None:
        """The stored values in their natural order, if they have one."""
        return None

    def counts_terms(self, columns: Sequence[Column]) -> bool:
        """Whether a row has many values, rather than one."""
        return False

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
    def readings(self) -> list[Cast]:
        return self.kind.readings(self.columns)

    @property
    def value(self) -> Sql:
        """The first reading, which for most kinds is the only one."""
        return self.readings[0].ref

    def with_settings(self, **settings: Any) -> "Feature[K]":
        return replace(self, kind=replace(self.kind, **settings))


def check_spread(feature: Feature, deviation: float) -> None:
    """Refuse numbers whose squares no double can hold."""
    if deviation and not 1e-140 < deviation < 1e140:
        raise DataError(
            f"The numbers in {feature.name!r} are too large or too small to square. "
            "Rescale them, or use the binned kind."
        )


def by_kind(features: Iterable[Feature]) -> dict[type[Kind], list[Feature]]:
    """Features grouped by the class of their kind."""
    groups: dict[type[Kind], list[Feature]] = {}
    for feature in features:
        groups.setdefault(type(feature.kind), []).append(feature)
    return groups


def readings_of(features: Iterable[Feature]) -> list[Cast]:
    """Each reading that the features need, once."""
    return list(dict.fromkeys(reading for feature in features for reading in feature.readings))


@dataclass(frozen=True)
class Smoothing:
    """The options that turn counts into probabilities."""

    alpha: float = 1.0
    smoothing_k: float | None = None
    zero_probability: float = 0.0
    variance: str = "sample"

    def over_two_levels(self) -> "Smoothing":
        """For presence and absence, whose probabilities must sum to 1 whatever `smoothing_k`."""
        return replace(self, smoothing_k=None)


@dataclass
class Smoother:
    """What a kind has at hand while it smooths, and what it leaves for the scorer."""

    session: Session
    statistics: Statistics
    classes: Classes
    options: Smoothing

    keep_table: Callable[[str, Sql], Sql]
    """Given a name and a query too big to write into SQL, gives a table of its result."""

    codes: dict[Sql, Variable] = field(default_factory=dict)
    tables: dict[str, Sql] = field(default_factory=dict)

    def code(self, hint: str, expression: Sql) -> Sql:
        """A value worked out once per row from the readings, however many parts use it."""
        fresh = Variable(f"{hint}:{len(self.codes) + 1}", expression)
        return self.codes.setdefault(expression, fresh).ref

    def next_table_name(self) -> str:
        return f"weights_{len(self.tables) + 1}"
