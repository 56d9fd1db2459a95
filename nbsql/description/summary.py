"""A model at a glance."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from nbsql.data import Classes
from nbsql.description.rendering import render
from nbsql.description.tables import ModelTables
from nbsql.sql import Session
from nbsql.storage import Event, Metadata, StoredModel

_TELLING_VALUES = 5
_NOTEBOOK_ROWS = 8

# A feature that removes this share of the uncertainty about the class all but names it.
_GIVEAWAY = 0.98
_LEAST_ROWS_FOR_GIVEAWAY = 20


class ClassSummary(NamedTuple):
    label: Any
    rows: float
    prior: float
    telling_values: list[tuple[str, str | None]]
    """(feature, value)"""


class FeatureSummary(NamedTuple):
    name: str
    kind: str
    weight: float
    information: float
    importance: float


@dataclass(frozen=True)
class Description:
    """What `Model.describe` returns. Features come strongest first."""

    name: str
    target: str
    method: str
    rows: int
    rows_since_fit: int
    """Added by updates and merges, under the plan that `fit` fixed."""
    unlabelled_rows: int
    semi_supervised: bool
    estimated_accuracy: float | None
    classes: list[ClassSummary]
    features: list[FeatureSummary]
    left_out: dict[str, str]
    warnings: list[str]
    history: tuple[Event, ...]

    def _repr_html_(self) -> str:
        """What a notebook shows: a fragment that takes its colours from the theme."""
        kinds = {feature.name: feature.kind for feature in self.features}
        return render(
            "nbsql.description", "notebook.html", model=self, kinds=kinds, most=_NOTEBOOK_ROWS
        )


def describe(session: Session, stored: StoredModel) -> Description:
    name, record, tables = stored.schema.model, stored.metadata, ModelTables.of(stored)
    plan, history = record.plan, record.history
    classes = plan.classes(session, tables.statistics.classes)
    features = [FeatureSummary(*row) for row in session.rows(tables.importance())]
    telling: dict[Any, list[tuple[str, str | None]]] = {label: [] for label in classes.labels}
    for label, feature, value, *_ in session.rows(tables.telling_values(_TELLING_VALUES)):
        telling[label].append((feature, value))
    return Description(
        name=name,
        target=plan.target.name,
        method=plan.method,
        rows=record.rows,
        rows_since_fit=sum(e.rows for e in history if e.operation in ("update", "merge")),
        unlabelled_rows=sum(e.unlabelled_rows for e in history if e.operation != "forget"),
        semi_supervised=bool(plan.semi_supervision),
        estimated_accuracy=plan.estimated_accuracy,
        classes=list(
            map(ClassSummary, classes.labels, classes.sizes, classes.priors, telling.values())
        ),
        features=features,
        left_out=dict(plan.left_out),
        warnings=[
            *_giveaways(record, features),
            *_lookalike_classes(classes),
            *lookalike_warnings(session, tables),
        ],
        history=history,
    )


def lookalike_warnings(session: Session, tables: ModelTables) -> list[str]:
    query = tables.lookalike_levels()
    return [
        f"{feature!r} has levels that differ only in case or spaces, such as {first!r} and "
        f"{second!r}. They are kept apart."
        for feature, (first, second) in (session.rows(query) if query else [])
    ]


def _giveaways(record: Metadata, features: list[FeatureSummary]) -> list[str]:
    columns = {
        feature.name: feature.columns[0].name
        for feature in record.plan.features
        if len(feature.columns) == 1 and not feature.kind.counts_terms(feature.columns)
    }
    telling = [
        columns[f.name] for f in features if f.information >= _GIVEAWAY and f.name in columns
    ]
    return [
        f"{column!r} alone gives the label away. If it is not known at prediction time, that is a "
        "leak: exclude it."
        for column in dict.fromkeys(telling)
        if record.rows >= _LEAST_ROWS_FOR_GIVEAWAY
    ]


def _lookalike_classes(classes: Classes) -> Iterator[str]:
    """A label typed two ways makes two classes, which is seldom meant."""
    seen: dict[str, str] = {}
    for label in (each for each in classes.labels if isinstance(each, str)):
        plain = unicodedata.normalize("NFKC", label).casefold().strip().removesuffix(".")
        if (first := seen.setdefault(plain, label)) != label:
            yield f"The labels {first!r} and {label!r} look alike, but are two classes."
            return
