"""The one scorer: score(class) = log prior + sum of weight(feature) * contribution(class)."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from nbsql.data import Cast, Classes, Statistics, Variable
from nbsql.kinds import Smoother, by_kind, readings_of
from nbsql.kinds.parts import IMPOSSIBLE, Inline, Joined, Lookup, Part, Product
from nbsql.planning import Plan
from nbsql.scoring.sums import Sums, sum_steps
from nbsql.sql import Session, Sql

KeepTable = Callable[[str, Sql], Sql]


@dataclass(frozen=True)
class Scorer:
    """Everything needed to write a model's scoring SQL. Feature weights are applied already."""

    classes: Classes
    log_priors: list[float]
    readings: list[Cast]
    codes: list[Variable]
    parts: list[Part]

    tables: Mapping[str, Sql]
    """The relation behind each table name that the parts use."""

    kept: tuple[str, ...] = ()
    """Those of the names that are real tables. The rest are literals."""

    _sums: dict[tuple[bool, bool], Sums] = field(default_factory=dict, repr=False)

    @cached_property
    def inlines(self) -> list[Inline]:
        return [part for part in self.parts if isinstance(part, Inline)]

    @cached_property
    def joins(self) -> list[Joined]:
        return [part for part in self.parts if isinstance(part, Joined)]

    def sums(self, relative: bool, compact: bool) -> Sums:
        """The steps from codes to scores. `relative` scores may all be off by the same amount."""
        shape = relative, compact
        if shape not in self._sums:
            self._sums[shape] = sum_steps(self.log_priors, self.inlines, self.joins, *shape)
        return self._sums[shape]


def build_scorer(
    session: Session, plan: Plan, statistics: Statistics, keep_table: KeepTable | None = None
) -> Scorer:
    """Smooth the statistics. Large tables go to scratch unless `keep_table` says otherwise."""
    kept: list[str] = []

    def keep(name: str, query: Sql) -> Sql:
        kept.append(name)
        return (keep_table or session.scratch)(name, query)

    classes = plan.classes(session, statistics.classes)
    smoother = Smoother(session, statistics, classes, plan.smoothing, keep)
    weights = {feature.name: feature.weight for feature in plan.features if feature.weight}
    scored = [feature for feature in plan.features if feature.name in weights]
    parts = [
        _weighted(part, weights[part.feature]) if part.feature is not None else part
        for kind, features in by_kind(scored).items()
        for part in kind.parts(features, smoother)
    ]
    order: dict[str | None, int] = {name: position for position, name in enumerate(weights)}
    return Scorer(
        classes,
        [math.log(prior) if prior else IMPOSSIBLE for prior in classes.priors],
        readings_of(plan.features),
        list(smoother.codes.values()),
        sorted(parts, key=lambda part: order.get(part.feature, len(order))),
        smoother.tables,
        tuple(kept),
    )


def _weighted(part: Part, weight: float) -> Part:
    if weight == 1:
        return part
    if isinstance(part, Joined):
        return replace(part, weight=weight)
    lookups = [
        Lookup(each.index, [[weight * x for x in row] for row in each.rows], each.scale)
        for each in part.lookups
    ]
    products = [
        Product(each.term, [weight * x for x in each.weights], each.presence_of)
        for each in part.products
    ]
    return replace(part, lookups=lookups, products=products)
