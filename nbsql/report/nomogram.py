"""Points per value. They come from explaining made-up rows, so they agree with `explain`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import Any, NamedTuple

from nbsql.data import Classes
from nbsql.description import ModelTables
from nbsql.kinds.terms import IMPOSSIBLE
from nbsql.report.distributions import Distribution
from nbsql.report.probes import Probe, term_probe, value_probes
from nbsql.report.topics import Topic, tables_of
from nbsql.scoring import Input, Scorer, fresh_scorer
from nbsql.scoring.decision import own_log_priors
from nbsql.scoring.explanation import PRIOR, explanation_query
from nbsql.sql import Session, Template
from nbsql.wording import MISSING

_sql = Template("report/values")

POINTS_PER_LOG_ODDS = 100
_TERMS_PER_CLASS = 10
_MOST_CRUSHING = 5
_SLIGHT = 15  # Points that hardly move a probability, and so need no scale of their own.

Scores = Sequence[float]
"""By the classes' places."""


class Mark(NamedTuple):
    label: str
    points: float


class Axis(NamedTuple):
    name: str
    marks: list[Mark]
    is_joint: bool = False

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
        """The single columns' axes. Those that a shared scale would crush get a finer one."""
        axes = sorted((axis for axis in self.axes if not axis.is_joint), key=lambda a: -a.reach)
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
    tables: ModelTables,
    scorer: Scorer,
    distributions: Sequence[Distribution],
    places: Sequence[int],
) -> list[Nomogram]:
    """One for the class at each of `places`."""
    classes = scorer.classes
    log_priors = [-math.inf if x < IMPOSSIBLE / 2 else x for x in own_log_priors(classes)]
    nomograms = [Nomogram(classes.labels[at - 1], _points(log_priors, at), []) for at in places]
    for distribution in distributions:
        topic = distribution.topic
        if topic.is_bag:
            marks = _term_marks(session, tables, topic, classes, places)
        else:
            marks = _value_marks(session, tables, distribution, places)
        for nomogram, own in zip(nomograms, marks, strict=True):
            defined = [mark for mark in own if not math.isnan(mark.points)]
            nomogram.axes.append(Axis(topic.name, defined, topic.is_joint))
    return nomograms


def _value_marks(
    session: Session, tables: ModelTables, distribution: Distribution, places: Sequence[int]
) -> list[list[Mark]]:
    topic = distribution.topic
    probes = [*value_probes(distribution), Probe(MISSING, [None] * len(topic.readings))]
    scored = list(zip(probes, _contributions(session, tables, topic, probes), strict=True))
    if not any(scored[-1][1]):  # A missing value is no evidence here.
        scored.pop()
    return [[Mark(probe.label, _points(scores, at)) for probe, scores in scored] for at in places]


def _term_marks(
    session: Session, tables: ModelTables, topic: Topic, classes: Classes, places: Sequence[int]
) -> list[list[Mark]]:
    """Each class's most telling terms; with two classes, the other's too."""
    telling = tables_of(tables, [topic]).telling_values(_TERMS_PER_CLASS)
    shown = [1, 2] if len(classes) == 2 else places
    owners = session.rows(_sql.terms_of(telling, classes, shown))
    probes = [term_probe(topic, term) for term in (None, *(term for term, _ in owners))]
    empty, *scored = _contributions(session, tables, topic, probes)

    def marks(at: int) -> list[Mark]:
        # Under the Bernoulli model, a bag starts with the points of all its absent terms.
        start = _points(empty, at)
        return [Mark(probes[0].label, start)] * bool(start) + [
            Mark(term, _points(scores, at) - start)
            for (term, owner), scores in zip(owners, scored, strict=True)
            if owner == at or len(classes) == 2
        ]

    return [sorted(marks(at), key=lambda mark: -mark.points) for at in places]


def _contributions(
    session: Session, tables: ModelTables, topic: Topic, probes: Sequence[Probe]
) -> list[Scores]:
    """What the topic's features add for each probe."""
    with session.scratch_scope():
        plan = replace(tables.plan, features=topic.scored)
        scorer = fresh_scorer(session, plan, tables.statistics)
        explained = explanation_query(scorer, Input(_sql.probe_rows(topic.readings, probes)))
        rows = session.rows(_sql.contributions(explained, scorer.classes, PRIOR))
    return [scores for (scores,) in rows]


def _points(scores: Scores, place: int) -> float:
    """Against the other class, or the median one. A shift that all share changes no probability."""
    if len(scores) == 2:
        reference = scores[2 - place]
    else:
        reference = median([score for score in scores if math.isfinite(score)] or [0])
    return POINTS_PER_LOG_ODDS * (scores[place - 1] - reference)
