"""Points per value. They come from explaining made-up rows, so they agree with `explain`."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from statistics import median
from typing import Any, NamedTuple

from nbsql.inspection import ModelTables
from nbsql.inspection.topics import Topic
from nbsql.kinds.terms import IMPOSSIBLE
from nbsql.report.distributions import Distribution
from nbsql.scoring import Input
from nbsql.scoring.decision import own_log_priors
from nbsql.scoring.explanation import PRIOR, explanation_query
from nbsql.sql import Session, Template
from nbsql.storage import StoredModel
from nbsql.wording import MISSING

_sql = Template("report/values")

POINTS_PER_LOG_ODDS = 100
_TERMS_PER_CLASS = 10
_MOST_STEPS = 12
_MOST_CRUSHING = 5
_SLIGHT = 15  # Points that hardly move a probability, and so need no scale of their own.

Scores = Sequence[float]
"""By class index."""


class Probe(NamedTuple):
    """A made-up row that holds one value of a topic."""

    label: str
    cells: Sequence[Any]
    favoured: Any = None
    """The class that a term speaks for."""


class Mark(NamedTuple):
    label: str
    points: float


class Axis(NamedTuple):
    name: str
    marks: list[Mark]

    @property
    def reach(self) -> float:
        return max((abs(mark.points) for mark in self.marks), default=0)


class Nomogram(NamedTuple):
    """The points for one class."""

    label: Any
    start: float
    axes: list[Axis]

    @property
    def panels(self) -> list[list[Axis]]:
        """The axes. Those that a shared scale would crush get a finer one."""
        axes = sorted(self.axes, key=lambda a: -a.reach)
        panels: list[list[Axis]] = []
        for axis in axes:
            if not panels or panels[-1][0].reach > _MOST_CRUSHING * max(axis.reach, _SLIGHT):
                panels.append([])
            panels[-1].append(axis)
        return panels


PROBABILITY_SCALE = Axis(
    "probability",
    [
        Mark(f"{percent}%", POINTS_PER_LOG_ODDS * math.log(percent / (100 - percent)))
        for percent in (1, 2, 5, 10, 20, 30, 50, 70, 80, 90, 95, 98, 99)
    ],
)
"""From a total of points, when there are two classes."""


def read_nomograms(
    session: Session,
    stored: StoredModel,
    tables: ModelTables,
    distributions: Sequence[Distribution],
    indexes: Sequence[int],
) -> list[Nomogram]:
    """One for each class index, with the values that `tables` may quote."""
    classes = stored.scorer(session).classes
    log_priors = [-math.inf if x < IMPOSSIBLE / 2 else x for x in own_log_priors(classes)]
    large = [index for index, size in enumerate(classes.sizes, 1) if tables.may_quote(size)]
    points = partial(_points, large=large)
    nomograms = [Nomogram(classes.labels[at - 1], points(log_priors, at), []) for at in indexes]
    is_pair = len(classes) == 2
    labels = classes.labels if is_pair else [each.label for each in nomograms]
    for shown in distributions if large[1:] else ():
        topic = shown.topic
        if not shown.values or any(each.name in tables.hidden for each in topic.scored):
            continue
        if topic.is_bag:
            probes = _term_probes(session, tables, topic, labels)
        else:
            probes = _value_probes(shown)
        *scores, empty = _contributions(session, stored, topic, probes)
        for nomogram, at in zip(nomograms, indexes, strict=True):
            # Under the Bernoulli model, a bag starts with the points of all its absent terms.
            start = points(empty, at) if topic.is_bag else 0.0
            marks = [
                Mark(probe.label, points(own, at) - start)
                for probe, own in zip(probes, scores, strict=False)
                if is_pair or probe.favoured in (None, nomogram.label)
            ]
            if start or (any(empty) and None in shown.values):
                marks.append(Mark(probes[-1].label, points(empty, at)))
            nomogram.axes.append(Axis(topic.name, [m for m in marks if not math.isnan(m.points)]))
    return nomograms


def _value_probes(shown: Distribution) -> list[Probe]:
    """The commonest levels, or steps along a scale; then a missing value."""
    lead = shown.topic.lead
    values = [value for value in shown.values if value is not None]
    values = _steps(values, shown.rows) if shown.ordered else values
    cells = [lead.kind.example(lead.columns, value) for value in values]
    labels = lead.kind.spoken(lead.columns, values)
    if any(each is not lead and each.kind.is_curve for each in shown.topic.scored):
        # Beside a trend, points vary within a bin, so they are given for exact numbers.
        labels = [str(cell).removesuffix(".0").removesuffix(" 00:00:00") for (cell,) in cells]
    return [*map(Probe, labels, cells), Probe(MISSING, [None])]


def _term_probes(
    session: Session, tables: ModelTables, topic: Topic, labels: Sequence[Any]
) -> list[Probe]:
    """The most telling terms of these classes, each alone in a bag; then an empty bag."""
    lead = replace(topic.lead, weight=1.0)
    telling = session.rows(tables.only([lead]).telling_values(_TERMS_PER_CLASS))
    terms = [(term, label) for label, _, term, *_ in telling if label in labels]
    return [
        Probe(term or "(any value)", lead.kind.example(lead.columns, term), label)
        for term, label in [*terms, ("", None)]
    ]


def _steps(values: list[str], rows: Sequence[float]) -> list[str]:
    """Values spread evenly over the rows, so that no freak stands for its neighbours."""
    if len(values) <= _MOST_STEPS:
        return values
    crowded = 2 * sum(rows) / len(rows)  # Nor may one common value take every step.
    so_far = list(accumulate(min(here, crowded) for here in rows[: len(values)]))
    targets = [(step + 0.5) / _MOST_STEPS * so_far[-1] for step in range(_MOST_STEPS)]
    return list(dict.fromkeys(values[bisect_left(so_far, target)] for target in targets))


def _contributions(
    session: Session, stored: StoredModel, topic: Topic, probes: Sequence[Probe]
) -> list[Scores]:
    """What the topic's features add for each probe."""
    scorer = replace(stored.scorer(session), features=topic.scored)
    explained = explanation_query(scorer, Input(_sql.probe_rows(topic.lead.columns, probes)))
    rows = session.rows(_sql.contributions(explained, scorer.classes, PRIOR))
    return [scores for (scores,) in rows]


def _points(scores: Scores, class_index: int, large: Sequence[int]) -> float:
    """Against the other class, or the median large one. A shift of all changes no probability."""
    if len(scores) == 2:
        reference = scores[2 - class_index]
    else:
        reference = median([scores[at - 1] for at in large if math.isfinite(scores[at - 1])] or [0])
    return POINTS_PER_LOG_ODDS * (scores[class_index - 1] - reference)
