"""A model at a glance."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from nbsql.data import Classes
from nbsql.description.privacy import MIN_ROWS, rare, shareable_tables
from nbsql.description.rendering import render
from nbsql.inspection import FeatureSummary, ModelTables, importance_query
from nbsql.sql import Session
from nbsql.storage import Event, Metadata, StoredModel

_TELLING_VALUES = 5
_RULES, _RULES_IN_DETAIL = 10, 50
_NOTEBOOK_ROWS = 8

# A column that removes this share of the uncertainty about the class all but names it.
_GIVEAWAY = 0.98
_LEAST_ROWS_FOR_GIVEAWAY = 20


class ClassSummary(NamedTuple):
    label: Any
    rows: float
    prior: float
    telling_values: list[tuple[str, str | None]]
    """(feature, value)"""


class Phrase(NamedTuple):
    """A telling value as people read it, and how many times as common it is in its class."""

    subject: str
    relation: str
    value: str | None
    times: float


class Rule(NamedTuple):
    """Of the training rows that meet the conditions, `share` are of the class `label`."""

    conditions: str
    rows: float
    label: Any
    share: float


@dataclass(frozen=True)
class Description:
    """What `Model.describe` returns. `features` are input columns, and come strongest first."""

    name: str
    target: str
    method: str
    rows: int
    rows_since_fit: int
    """Added by updates and merges, under the plan that `fit` fixed."""
    unlabelled_rows: int
    semi_supervised: bool
    estimated_accuracy: float | None
    estimated_roc_auc: float | None
    group: str | None
    """The estimates held out whole groups of this column, or the latest rows by `time`."""
    group_by_default: bool
    time: str | None
    classes: list[ClassSummary]
    features: list[FeatureSummary]
    rules: list[Rule]
    left_out: dict[str, str]
    warnings: list[str]
    history: tuple[Event, ...]

    _phrases: Mapping[Any, Sequence[Phrase]] = field(default_factory=dict, repr=False)
    _min_rows: int = field(default=1, repr=False)
    _shareable: "Description | None" = field(default=None, repr=False)

    @property
    def held_out(self) -> str:
        """The rows that the estimates were made on."""
        rows = f"the latest rows by {self.time}" if self.time else "held-out rows"
        why = " (a repeated id, taken as the group by default)" if self.group_by_default else ""
        return f"{rows}, grouped by {self.group}{why}" if self.group else rows

    def phrases(self, label: Any) -> Sequence[Phrase]:
        """A class's telling values."""
        return self._phrases.get(label, ())

    def _repr_html_(self) -> str:
        """What a notebook shows: a fragment that takes its colours from the theme."""
        shown = self._shareable or self
        context = {"model": shown, "min_rows": self._min_rows, "most": _NOTEBOOK_ROWS}
        return render("nbsql.description", "notebook.html", **context)


def describe(
    session: Session, stored: StoredModel, detail: bool = False, min_rows: int = MIN_ROWS
) -> Description:
    """Its fields quote any value. Its notebook view keeps to `min_rows`."""
    plain, shareable = outline(session, stored, detail), None
    rules = _RULES_IN_DETAIL if detail else _RULES
    if (tables := shareable_tables(session, stored, min_rows)).too_few:
        shareable = with_quotes(plain, session, tables, rules=rules)
    whole = with_quotes(plain, session, stored.inspected, rules=rules)
    return replace(whole, _min_rows=min_rows, _shareable=shareable)


def outline(session: Session, stored: StoredModel, detail: bool = False) -> Description:
    """Without any value of any column."""
    metadata, plan, history = stored.metadata, stored.plan, stored.metadata.history
    classes = plan.classes(session, stored.statistics.classes)
    columns = importance(session, stored)
    sizes = zip(classes.labels, classes.sizes, classes.priors, strict=True)
    return Description(
        name=stored.schema.model,
        target=plan.target.name,
        method=plan.method,
        rows=metadata.rows,
        rows_since_fit=sum(e.rows for e in history if e.operation in ("update", "merge")),
        unlabelled_rows=sum(e.unlabelled_rows for e in history if e.operation != "forget"),
        semi_supervised=bool(plan.semi_supervision),
        estimated_accuracy=plan.estimated_accuracy,
        estimated_roc_auc=plan.estimated_roc_auc,
        group=plan.group,
        group_by_default=plan.left_out.get(plan.group or "", "").endswith("by default"),
        time=plan.time,
        classes=[ClassSummary(*each, []) for each in sizes],
        features=importance(session, stored, detail) if detail else columns,
        rules=[],
        left_out=dict(plan.left_out),
        warnings=[*_giveaways(metadata, columns), *_lookalike_classes(classes)],
        history=history,
    )


def importance(session: Session, stored: StoredModel, detail: bool = False) -> list[FeatureSummary]:
    query = importance_query(stored.inspected, stored.scorer(session), stored.metadata.rows, detail)
    return [FeatureSummary(*row) for row in session.rows(query)]


def with_quotes(
    about: Description,
    session: Session,
    tables: ModelTables,
    values: int = _TELLING_VALUES,
    rules: int = _RULES,
) -> Description:
    """An outline with the telling values, rules and warnings that these tables may quote."""
    topics = tables.by_topic()
    features = {feature.name: feature for feature in topics.plan.features}
    classes = {each.label: each._replace(telling_values=[]) for each in about.classes}
    phrases: dict[Any, list[Phrase]] = {label: [] for label in classes}
    for label, name, value, times, _ in session.rows(topics.telling_values(values)):
        classes[label].telling_values.append((name, value))
        kind, columns = features[name].kind, features[name].columns
        relation = "has" if kind.counts_terms(columns) else kind.relation
        spoken = value and kind.spoken(columns, [value])[0]
        phrases[label].append(Phrase(name, relation, spoken, times))
    return replace(
        about,
        classes=list(classes.values()),
        rules=list(islice(_rules(session, tables), rules)),
        warnings=[*about.warnings, *lookalike_warnings(session, tables)],
        _phrases=phrases,
    )


def lookalike_warnings(session: Session, tables: ModelTables) -> list[str]:
    query = tables.lookalike_levels()
    return [
        f"{feature!r} has levels that differ only in case or spaces, such as {first!r} and "
        f"{second!r}. They are kept apart."
        for feature, first, second in (session.rows(query) if query else [])
    ]


def _rules(session: Session, tables: ModelTables) -> Iterator[Rule]:
    """Strongest first, with the classes in turn."""
    trees = [(each, each.kind.mentions(each.columns)) for each in tables.plan.features]
    if mentions := {rule: named for _, rules in trees for rule, named in rules.items()}:
        hidden = rare(session, tables, set().union(*mentions.values())) if tables.too_few else set()
        found = session.rows(tables.only(each for each, rules in trees if rules).rules())
        yield from (Rule(*row) for row in found if hidden.isdisjoint(mentions[row[0]]))


def _giveaways(metadata: Metadata, columns: list[FeatureSummary]) -> list[str]:
    single = {
        each.columns[0].name
        for each in metadata.plan.features
        if not (each.kind.is_interaction or each.kind.counts_terms(each.columns))
    }
    return [
        f"{each.name!r} alone gives the label away. If it is not known at prediction time, that "
        "is a leak: exclude it."
        for each in columns
        if each.information >= _GIVEAWAY
        and each.name in single
        and metadata.rows >= _LEAST_ROWS_FOR_GIVEAWAY
    ]


def _lookalike_classes(classes: Classes) -> Iterator[str]:
    """A label typed two ways makes two classes, which is seldom meant."""
    seen: dict[str, str] = {}
    for label in (each for each in classes.labels if isinstance(each, str)):
        plain = unicodedata.normalize("NFKC", label).casefold().strip().removesuffix(".")
        if (first := seen.setdefault(plain, label)) != label:
            yield f"The labels {first!r} and {label!r} look alike, but are two classes."
            return
