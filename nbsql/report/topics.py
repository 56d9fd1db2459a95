"""Features grouped as a reader thinks of them: "age" and "age (trend)" are one topic."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from nbsql.data import Reading
from nbsql.description import Description, ModelTables
from nbsql.kinds import Feature
from nbsql.planning import Plan


@dataclass(frozen=True)
class Topic:
    """Features that read one column in the same form, or a feature over several columns."""

    features: tuple[Feature, ...]

    @cached_property
    def lead(self) -> Feature:
        """The feature with the most readable values: counted rather than fitted, whole words."""
        return min(
            self.features,
            key=lambda each: (each.kind.name == "gaussian", _terms(each) != "words"),
        )

    @property
    def name(self) -> str:
        columns = self.lead.columns
        whole_column = len(columns) == 1 and self.readings[0].form in ("number", "text")
        return columns[0].name if whole_column else self.lead.name

    @property
    def readings(self) -> list[Reading]:
        return self.lead.readings

    @property
    def is_bag(self) -> bool:
        return self.lead.kind.counts_terms(self.lead.columns)

    @property
    def scored(self) -> tuple[Feature, ...]:
        return tuple(feature for feature in self.features if feature.weight)


def topics_of(plan: Plan, description: Description) -> list[Topic]:
    """The topics that move a score, strongest first."""
    groups: dict[object, list[Feature]] = defaultdict(list)
    for feature in plan.features:
        groups[feature.name if feature.columns[1:] else feature.readings[0]].append(feature)
    importance = {feature.name: feature.importance for feature in description.features}
    topics = [topic for group in groups.values() if (topic := Topic(tuple(group))).scored]
    return sorted(topics, key=lambda topic: -sum(importance[f.name] for f in topic.features))


def tables_of(tables: ModelTables, topics: Iterable[Topic]) -> ModelTables:
    """Views of the topics' lead features alone, each with the weight of its whole topic."""
    leads: Sequence[Feature] = [
        replace(topic.lead, weight=sum(feature.weight for feature in topic.features))
        for topic in topics
    ]
    return replace(tables, plan=replace(tables.plan, features=tuple(leads)))


def _terms(feature: Feature) -> str:
    return str(feature.kind.settings().get("terms", "words"))
