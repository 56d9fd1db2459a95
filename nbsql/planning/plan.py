"""What `fit` fixes, and later batches are counted under."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nbsql.data import Classes, Priors
from nbsql.errors import listing
from nbsql.kinds import Feature, Smoothing, columns_of
from nbsql.sql import Column, Session, Sql

SMOOTHING_OPTIONS = ("alpha", "smoothing_k", "zero_probability", "variance")


@dataclass(frozen=True)
class SemiSupervision:
    """How EM treats rows without a label."""

    weight: float = 1.0
    max_rounds: int = 10


@dataclass(frozen=True)
class Plan:
    """Classes are named here by their text."""

    target: Column
    method: str
    features: tuple[Feature, ...]
    smoothing: Smoothing = field(default_factory=Smoothing)
    priors: Priors = "empirical"
    weight: str | None = None
    semi_supervision: SemiSupervision | None = None

    left_out: Mapping[str, str] = field(default_factory=dict)
    """Columns, each with the reason."""

    interactions: bool = True
    group: str | None = None
    """The column whose rows were held out together."""
    time: str | None = None
    """The column whose latest rows were held out."""

    estimated_accuracy: float | None = None
    estimated_roc_auc: float | None = None
    """Both on held-out rows."""

    @property
    def columns(self) -> list[Column]:
        return columns_of(self.features)

    def classes(self, session: Session, table: Sql) -> Classes:
        """From a table of (class, n). A fold or a shard may lack some that the priors name."""
        priors = self.priors
        if not isinstance(priors, str):
            priors = self.restricted_to(Classes.read(session, table, self.target).texts).priors
        return Classes.read(session, table, self.target, priors)

    def restricted_to(self, classes: Collection[str]) -> "Plan":
        """Without any trace of other classes. Given priors keep their proportions."""
        priors = self.priors
        if isinstance(priors, Mapping) and not set(priors) <= set(classes):
            whole = sum(prior for label, prior in priors.items() if label in classes) or 1
            priors = {label: prior / whole for label, prior in priors.items() if label in classes}
        return replace(
            self,
            priors=priors,
            features=tuple(replace(f, kind=f.kind.restricted_to(classes)) for f in self.features),
        )

    def differences(self, other: "Plan") -> Iterator[str]:
        """What stands in the way of adding the other's counts to this one's."""
        mine, theirs = self._essentials(), other._essentials()
        for what in mine:
            if mine[what] != theirs[what]:
                yield f"{what} ({mine[what]!r} and {theirs[what]!r})"
        features, others = ({each.name: each for each in plan.features} for plan in (self, other))
        if lone := sorted(features.keys() ^ others.keys()):
            yield f"the features (only one has {listing(lone)})"
        for name in sorted(features.keys() & others.keys()):
            ours, yours = _essentials(features[name]), _essentials(others[name])
            if differing := next((what for what in ours if ours[what] != yours.get(what)), None):
                yield f"the {differing} of {name!r}"

    def _essentials(self) -> dict[str, Any]:
        return {
            "the target": self.target.name.lower(),
            "the type of label": self.target.family.replace("enum", "text"),
            "the method": self.method,
            **{name: getattr(self.smoothing, name) for name in SMOOTHING_OPTIONS},
            "priors": self.priors,
        }


def _essentials(feature: Feature) -> dict[str, Any]:
    return {
        "kind": feature.kind.name,
        "columns": sorted(column.name for column in feature.columns),
        "type": [column.family == "time" for column in feature.columns],
        **feature.kind.settings(),
        "weight": feature.weight,
    }
