"""How much a model relies on each input column. docs/mathematics.md gives the reasons."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nbsql.description.tables import ModelTables
from nbsql.description.topics import topics_of
from nbsql.kinds import Feature
from nbsql.sql import Session, Sql, Template
from nbsql.storage import StoredModel

_sql = Template("description/importance")


class FeatureSummary(NamedTuple):
    """An input column or, in detail, one feature."""

    name: str
    kind: str
    weight: float
    information: float
    importance: float


class _Use(NamedTuple):
    """One feature's use of one column."""

    feature: Feature
    column: str
    information: float
    size: float
    """Of what it adds to a score, which goes with the root of its information."""


def importance(session: Session, stored: StoredModel, detail: bool = False) -> list[FeatureSummary]:
    """Strongest first. The features of one column mostly agree, so their sizes add up."""
    uses = list(_uses(session, stored))
    sizes: dict[str, float] = defaultdict(float)
    groups: dict[str, list[_Use]] = defaultdict(list)
    for use in uses:
        sizes[use.column] += use.size
        groups[use.feature.name if detail else use.column].append(use)
    rows = []
    for name, group in groups.items():
        strength = sum(use.size * sizes[use.column] for use in group)
        if detail:
            feature, information = group[0].feature, sum(use.information for use in group)
            kind, weight = feature.kind.name, feature.weight
        else:
            alone = _most_faithful(group)
            kind, information = alone[0].feature.kind.name, max(use.information for use in alone)
            weight = sum(use.feature.weight for use in group)
        rows.append(FeatureSummary(name, kind, weight, min(information, 1.0), strength))
    return sorted(rows, key=lambda row: -round(row.importance, 12))


def importance_query(session: Session, stored: StoredModel, by_value: bool, detail: bool) -> Sql:
    if not by_value:
        return _sql.listed(importance(session, stored, detail))
    tables = ModelTables.of(stored)
    return (tables if detail else tables.by_topic()).value_importance()


def _most_faithful(uses: Sequence[_Use]) -> list[_Use]:
    """Those that best say what a column tells by itself: counts of it alone, if there are any."""
    ranks = [(use.feature.kind.is_interaction, use.feature.kind.is_curve) for use in uses]
    return [use for use, rank in zip(uses, ranks, strict=True) if rank == min(ranks)]


def _uses(session: Session, stored: StoredModel) -> Iterator[_Use]:
    plan = stored.plan
    classes = plan.classes(session, stored.statistics.classes)
    entropy = max(-sum(share * math.log(share) for share in classes.shares), 1e-12)
    # Weights above 1 may be counts of rows. Those below are only a scale.
    row_weight = min(sum(classes.sizes) / max(stored.metadata.rows, 1), 1.0)

    def measured(features: Sequence[Feature]) -> dict[tuple[str, str | None], float]:
        query = _sql.information(ModelTables.of(stored).only(features).cells, row_weight)
        return {(feature, column): share for feature, column, share in session.rows(query)}

    found = measured(plan.features)
    doubted = [
        replace(f, kind=kind) for f in plan.features if (kind := f.kind.cautious()) != f.kind
    ]
    proven = measured(doubted) if doubted else {}
    # A text's weights also undo the scaling of its terms, so beyond 1 they say nothing more.
    bags = (topic for topic in topics_of(plan.features) if topic.is_bag)
    excess = {each.name: max(topic.weight, 1) for topic in bags for each in topic.features}
    for feature in plan.features:
        even = found.get((feature.name, None), 0.0) / len(feature.columns)
        shares = [found.get((feature.name, column.name), even) for column in feature.columns]
        if feature.kind.is_interaction:
            table = stored.scorer(session).numbers.get(feature.name)
            if table and (nats := feature.kind.information(feature, table, classes.shares)):
                shares = [each / entropy for each in nats]
        weight = feature.weight / excess.get(feature.name, 1)
        for column, share in zip(feature.columns, shares, strict=True):
            information = proven.get((feature.name, None), share)
            yield _Use(feature, column.name, information, weight * math.sqrt(share))
