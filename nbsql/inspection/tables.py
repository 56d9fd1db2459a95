"""Queries over a model's statistics: distributions, telling values and rules."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from nbsql.data import Statistics
from nbsql.inspection.topics import topics_of
from nbsql.kinds import Feature, by_kind
from nbsql.kinds.aggregates import Bag
from nbsql.planning import Plan
from nbsql.sql import Sql, Template

_sql = Template("inspection/tables")
_telling = Template("inspection/telling")
_importance = Template("inspection/importance")


class Traits(NamedTuple):
    """What the queries need to know of a feature."""

    feature: str
    weight: float
    order: Sequence[str] | None
    is_counted: bool
    """Whether its counts are its distribution."""
    is_bag: bool
    is_scaled: bool
    by_column: bool
    """Whether its values are the names of its columns."""
    too_few: float
    """The greatest count that may not be quoted, if no row `repeats` a value."""
    repeats: bool


@dataclass(frozen=True)
class ModelTables:
    """Every kind is first put in one form: the rows of each class at each value."""

    plan: Plan
    statistics: Statistics

    too_few: float = 0.0
    """Nothing is quoted that only rows of this much weight stand behind."""
    hidden: Collection[str] = ()
    """Features of which nothing is quoted."""

    def only(self, features: Iterable[Feature]) -> "ModelTables":
        return replace(self, plan=replace(self.plan, features=tuple(features)))

    def by_topic(self) -> "ModelTables":
        """Only the values that people read: each column's levels, bins or words."""
        topics = topics_of(self.plan.features)
        return self.only(replace(topic.lead, weight=min(topic.weight, 1)) for topic in topics)

    def may_quote(self, weight: float) -> bool:
        """Whether enough rows stand behind a class of this size."""
        return weight > self.too_few * (1 + 1e-9)

    def conditionals(self) -> Sql:
        """(feature, value, class, n, probability): the value's unsmoothed share of the class."""
        return _sql.conditionals(self.cells)

    def value_importance(self) -> Sql:
        """(feature, value, n, importance): each value's part of the information, times weight."""
        return _importance.by_value(self.cells)

    def telling_values(self, most: int) -> Sql:
        """(class, feature, value, times_as_likely, score): what speaks most for each class."""
        return _telling.telling_values(self.cells, most)

    def rules(self) -> Sql:
        """(value, rows, class, its share of them), for features whose values are conditions."""
        return _telling.rules(self.cells)

    def lookalike_levels(self) -> Sql | None:
        """(feature, and two of its levels that differ only in case or padding)"""
        names = [
            feature.name
            for feature in self.plan.features
            if [(cast.form, cast.column.family) for cast in feature.casts] == [("level", "text")]
            and not feature.kind.is_interaction
        ]
        return _sql.lookalike_levels(self.statistics.counts, names, self.too_few) if names else None

    @cached_property
    def cells(self) -> Sql:
        """The CTEs that every query starts from."""
        features, statistics = self.plan.features, self.statistics
        own = {
            kind: kind.distribution(each, statistics) for kind, each in by_kind(features).items()
        }
        traits = [self._traits(each, not own[type(each.kind)]) for each in features]
        queries = list(filter(None, own.values()))
        return _sql.cells(statistics.counts, traits, queries, statistics.classes)

    def _traits(self, feature: Feature, is_counted: bool) -> Traits:
        kind, columns = feature.kind, feature.columns
        is_bag, most = kind.counts_terms(columns), kind.most_per_row(columns)
        bags = kind.aggregates(feature) if is_bag else ()
        too_few = 0.0  # All of a class's rows stand behind each point of its curve.
        if self.too_few and not kind.is_curve:
            too_few = self.too_few * (1.0 if most is None else most)
        return Traits(
            feature.name,
            feature.weight,
            kind.value_order(columns),
            is_counted,
            is_bag,
            is_scaled=any(bag.tfidf or bag.normalised for bag in bags if isinstance(bag, Bag)),
            by_column=is_bag and len(columns) > 1,
            too_few=math.inf if feature.name in self.hidden else too_few,
            repeats=most is None,
        )
