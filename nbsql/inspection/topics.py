"""Features grouped as a reader thinks of them: "age" and "age (trend)" are one topic."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from nbsql.data import Cast
from nbsql.kinds import Feature, Kind


class Topic(NamedTuple):
    """The features that read one column in the same form, or one vector of columns."""

    features: Sequence[Feature]
    weight: float
    """Theirs, and that of the interactions which read the same."""

    @property
    def lead(self) -> Feature[Kind]:
        """The one whose values are shown: the first that is counted rather than fitted."""
        return min(self.features, key=lambda each: each.kind.is_curve)

    @property
    def name(self) -> str:
        return self.lead.name

    @property
    def is_bag(self) -> bool:
        return self.lead.kind.counts_terms(self.lead.columns)

    @property
    def scored(self) -> tuple[Feature, ...]:
        return tuple(feature for feature in self.features if feature.weight)


def topics_of(features: Sequence[Feature]) -> list[Topic]:
    groups: dict[Cast, list[Feature]] = defaultdict(list)
    weights: dict[Cast, float] = defaultdict(float)
    for feature in features:
        casts = feature.casts
        for cast in casts:
            weights[cast] += feature.weight
        if not feature.kind.is_interaction:
            groups[casts[0]].append(feature)
    return [Topic(group, weights[cast]) for cast, group in groups.items()]
