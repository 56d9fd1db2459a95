"""Candidates of any kind at all, held out by the counter and the scorer themselves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nbsql.counting import measure_idf
from nbsql.counting.folds import Folds
from nbsql.kinds import Feature
from nbsql.planning import Plan
from nbsql.scoring.explanation import contributions_query
from nbsql.scoring.inputs import Input
from nbsql.scoring.scorer import fresh_scorer
from nbsql.sql import Column, Template, identifier
from nbsql.tuning.candidates import Candidate, Role
from nbsql.tuning.drawing import fetch_arrays
from nbsql.tuning.sample import Sample

_sql = Template("tuning/given")

_FOLDS = 5
_SAMPLE_FOLD = Column("nb__held_out", "BIGINT")

# A kind may rule a class out, and no weight could undo that.
_MOST_LEAD = 1e3


def for_given(sample: Sample, plan: Plan, features: Sequence[Feature]) -> Iterator[Candidate]:
    """The sample's folds stay whole, and so do its groups and its order in time."""
    if not features:
        return
    session, names = sample.rows.session, [feature.name for feature in features]
    rows = replace(sample.rows, columns=(*sample.rows.columns, _SAMPLE_FOLD))
    by = _SAMPLE_FOLD.name
    folds = Folds(rows, _FOLDS, 0, group=by, time=by if sample.in_time_order else None)
    plan = replace(plan, features=tuple(features), priors="uniform")
    found = np.full((len(features), len(sample.classes), sample.judged), np.nan)
    for fold, statistics in folds.statistics(features, measure_idf(rows, features)):
        if not session.count(statistics.classes):
            continue
        held = folds.held_out(fold)
        judged = replace(held, relation=_sql.judged(held.relation, sample.judged))
        scorer = fresh_scorer(session, plan, statistics)
        query = contributions_query(scorer, Input.of_training(judged), identifier("nb__example"))
        positioned = _sql.positioned(query, names, sample.classes.relation)
        *position, contributions = fetch_arrays(session, positioned).values()
        found[tuple(position)] = contributions
    for feature, each in zip(features, found, strict=True):
        # A class that the other folds lack does as badly as the worst.
        known = np.nan_to_num(np.where(np.isnan(each), np.fmin.reduce(each, axis=0), each))
        yield Candidate((feature,), Role.COLUMN, np.maximum(known - known.max(axis=0), -_MOST_LEAD))
