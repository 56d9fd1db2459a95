"""Features grouped as a reader thinks of them: "age" and "age (trend)" are one topic."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from nbsql.data import Cast
from nbsql.description import Description, ModelTables
from nbsql.kinds import Feature, Kind
from nbsql.planning import Plan


@dataclass(frozen=True)
class Topic:
    """Features that read one column in the same form, or a feature over several columns."""

    features: tuple[Feature, ...]

    @cached_property
    def lead(self) -> Feature[Kind]:
        """The feature with the most readable values: counted rather than fitted, whole words."""
        return min(
            self.features,
            key=lambda each: each.kind.name == "gaussian" or _terms(each) == "characters",
        )

    @property
    def name(self) -> str:
        return self.lead.name

    @property
    def is_joint(self) -> bool:
        return self.lead.kind.name == "joint"

    @property
    def readings(self) -> list[Cast]:
        return self.lead.casts

    @property
    def is_bag(self) -> bool:
        return self.lead.kind.counts_terms(self.lead.columns)

    @property
    def scored(self) -> tuple[Feature, ...]:
        return tuple(feature for feature in self.features if feature.weight)


def topics_of(plan: Plan, description: Description) -> list[Topic]:
    """Strongest first."""
    groups: dict[object, list[Feature]] = defaultdict(list)
    for feature in plan.features:
        stands_alone = feature.columns[1:] or _terms(feature) == "pairs"
        groups[feature.name if stands_alone else feature.casts[0]].append(feature)
    importance = {feature.name: feature.importance for feature in description.features}
    topics = [Topic(tuple(group)) for group in groups.values()]
    return sorted(topics, key=lambda topic: -sum(importance[f.name] for f in topic.features))


def tables_of(tables: ModelTables, topics: Iterable[Topic]) -> ModelTables:
    """Views of the topics' lead features alone, whatever their weights."""
    leads = tuple(replace(topic.lead, weight=1.0) for topic in topics)
    return replace(tables, plan=replace(tables.plan, features=leads))


def _terms(feature: Feature) -> str:
    return str(feature.kind.settings().get("terms", "words"))
