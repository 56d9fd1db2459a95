"""Queries over a model's statistics: distributions, importance and telling values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from nbsql.data import Cast, Statistics
from nbsql.kinds import Feature, by_kind
from nbsql.planning import Plan
from nbsql.sql import Sql, Template
from nbsql.storage import StoredModel

_sql = Template("description/tables")


@dataclass(frozen=True)
class ModelTables:
    """Every kind is first put in one form: the rows of each class at each value."""

    plan: Plan
    statistics: Statistics

    @classmethod
    def of(cls, stored: StoredModel) -> "ModelTables":
        return cls(stored.plan, stored.statistics)

    def conditionals(self) -> Sql:
        """(feature, value, class, n, probability): the value's unsmoothed share of the class."""
        return _sql.conditionals(self._distribution, self.plan.features)

    def curves(self) -> Sql:
        """(feature, class, n, mean, sd) for the Gaussian features."""
        sample = self.plan.smoothing.variance == "sample"
        return _sql.curves(self.statistics.moments, self.plan.features, sample)

    def importance(self, by_value: bool = False) -> Sql:
        """The share of the uncertainty about the class that a feature, or one value, removes."""
        shape = _sql.value_importance if by_value else _sql.importance
        return shape(self._evidence, self.plan.features)

    def telling_values(self, most: int) -> Sql:
        """(class, feature, value, lift, score): the values that speak most for each class."""
        return _sql.telling_values(self._evidence, _readable(self.plan.features), most)

    def lookalike_levels(self) -> Sql | None:
        """(feature, levels that differ only in case or padding), a few for each feature."""
        names = [feature.name for feature in self.plan.features if _has_text_levels(feature)]
        return _sql.lookalike_levels(self.statistics.counts, names) if names else None

    @cached_property
    def _distribution(self) -> Sql:
        queries, counted = [], []
        for kind, features in by_kind(self.plan.features).items():
            if query := kind.distribution(features, self.statistics):
                queries.append(query)
            else:
                counted += features
        orders = {f.name: order for f in counted if (order := f.kind.value_order(f.columns))}
        bags = [feature.name for feature in counted if feature.kind.counts_terms(feature.columns)]
        names = [feature.name for feature in counted]
        return _sql.distribution(self.statistics.counts, names, orders, bags, queries)

    @cached_property
    def _evidence(self) -> Sql:
        return _sql.evidence(self._distribution, self.statistics.classes)


def _has_text_levels(feature: Feature) -> bool:
    return feature.kind.name == "categorical" and feature.columns[0].family == "text"


def _readable(features: Sequence[Feature]) -> list[Feature]:
    """The features whose values people can read: no wide joints, and only the first view of a
    column (its bins, or its words), which speaks with the weight of all."""
    first_views: dict[tuple[Cast, ...], Feature] = {}
    for feature in features:
        if feature.kind.name != "joint" or len(feature.columns) == 2:
            key = tuple(feature.casts)
            first = first_views.get(key, replace(feature, weight=0.0))
            first_views[key] = replace(first, weight=first.weight + feature.weight)
    return list(first_views.values())
