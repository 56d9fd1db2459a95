"""How much a model relies on each input column. docs/mathematics.md gives the reasons."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nbsql.inspection.tables import ModelTables
from nbsql.inspection.topics import topics_of
from nbsql.kinds import Feature
from nbsql.scoring import Scorer
from nbsql.sql import Sql, Template

_sql = Template("inspection/importance")


class FeatureSummary(NamedTuple):
    """An input column or, in detail, one feature."""

    name: str
    kind: str
    weight: float
    information: float
    importance: float


class _Use(NamedTuple):
    """One feature's use of one column."""

    feature: str
    column: str
    kind: str
    weight: float
    scale: float
    """From the root of its information to the size of what it adds to a score."""
    columns: int
    known: float
    """Its information, where the feature's kind works that out; or else -1."""
    indirect: int
    """Least for those that best say what a column tells by itself: counts of it alone."""


def importance_query(
    tables: ModelTables, scorer: Scorer, rows: int | Sql, detail: bool | Sql = False
) -> Sql:
    """The fields of `FeatureSummary`, strongest first. `rows` is how many the model holds."""
    features, uses = tables.plan.features, list(_uses(scorer))
    unknown = {use.feature for use in uses if use.known < 0}
    doubted = [replace(f, kind=kind) for f in features if (kind := f.kind.cautious()) != f.kind]

    def measured(some: Sequence[Feature]) -> Sql:
        return _sql.information(tables.only(some).cells)

    found = measured([each for each in features if each.name in unknown])
    proven = measured(doubted) if doubted else None
    return _sql.importance(uses, found, proven, sum(scorer.classes.sizes), rows, detail)


def listed(rows: Sequence[FeatureSummary]) -> Sql:
    """As a query that outlives any change to the model."""
    return _sql.listed(rows)


def _uses(scorer: Scorer) -> Iterator[_Use]:
    shares = scorer.classes.shares
    entropy = max(-sum(share * math.log(share) for share in shares), 1e-12)
    # A text's weights also undo the scaling of its terms, so beyond 1 they say nothing more.
    bags = (topic for topic in topics_of(scorer.features) if topic.is_bag)
    excess = {each.name: max(topic.weight, 1) for topic in bags for each in topic.features}
    for feature in scorer.features:
        name, kind, weight, size = feature.name, feature.kind, feature.weight, len(feature.columns)
        table = scorer.numbers.get(name) if kind.is_interaction else None
        nats = kind.information(feature, table, shares) if table else None
        scale, indirect = weight / excess.get(name, 1), 2 * kind.is_interaction + kind.is_curve
        for at, column in enumerate(feature.columns):
            known = nats[at] / entropy if nats else -1
            yield _Use(name, column.name, kind.name, weight, scale, size, known, indirect)
