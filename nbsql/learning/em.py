"""Expectation-maximisation: an unlabelled row counts in each class by its probability there."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace

from nbsql.counting import add, count
from nbsql.counting.arithmetic import difference
from nbsql.counting.folds import Folds
from nbsql.data import Statistics, WeightedRows
from nbsql.learning.holdout import evaluate_held_out
from nbsql.planning import Plan, TrainingSet
from nbsql.scoring import Input, Scorer, fresh_scorer
from nbsql.scoring.scores import Scoring
from nbsql.scoring.steps import Chain
from nbsql.sql import Sql, Template

_sql = Template("learning/em")
_log = logging.getLogger("nbsql")

_LEAST_RELATIVE_GAIN = 1e-5
_CHECK_FOLDS = 3
CHECK_ROWS = 6_000

Expectation = tuple[Statistics, float]
"""The unlabelled rows' counts, shared among the classes, and the likelihood of all the rows."""


def run_rounds(
    sample: WeightedRows,
    plan: Plan,
    max_rounds: int,
    labelled: Statistics,
    expectation: Callable[[Scorer], Expectation],
) -> Statistics:
    """Alternate scoring and counting until the likelihood stops improving.

    The result is checked on a `sample` of the labelled rows.
    """
    session = sample.session
    statistics, best = labelled, -math.inf
    for number in range(1, max_rounds + 1):
        _log.info("Learning from unlabelled rows, round %d", number)
        with session.scratch_scope() as keep:
            guessed, likelihood = expectation(fresh_scorer(session, plan, statistics))
            # The first model lacks the unlabelled rows' words, so its likelihood is no yardstick.
            if number > 2 and likelihood - best < _LEAST_RELATIVE_GAIN * abs(best):
                break
            best = likelihood
            if statistics is not labelled:
                session.discard(*statistics.tables)
            statistics = add(session, [labelled, guessed])
            keep(*statistics.tables)
    return labelled if _does_harm(sample, plan, labelled, statistics) else statistics


def expect(training: TrainingSet, idf: Sql, factor: float, scorer: Scorer) -> Expectation:
    """One round over these rows. An unlabelled row weighs `factor`."""
    unlabelled, session = training.unlabelled, training.unlabelled.session
    guessed = session.scratch(
        "guessed", _sql.guess(_scored(scorer, unlabelled), unlabelled.columns)
    )
    known = _scored(scorer, training.labelled)
    likelihood = session.value(_sql.likelihood(known, scorer.classes, guessed, factor))
    shared = _sql.shared_out(guessed, scorer.classes, factor)
    rows = replace(unlabelled, relation=shared, weighted=True, numbered=False)
    return count(rows, scorer.features, idf), likelihood


def _does_harm(sample: WeightedRows, plan: Plan, before: Statistics, after: Statistics) -> bool:
    """Whether EM raised the held-out errors by more than one row.

    It follows the clusters in the rows, which need not be the classes. The test leans towards
    EM, whose guesses were guided by the held-out labels too, so it needs no wider margin.
    """
    if sample.size < 2 * _CHECK_FOLDS:
        return False
    session = sample.session
    dealt, errors = Folds(sample, _CHECK_FOLDS, seed=0), [0.0, 0.0]
    for held_out in map(dealt.held_out, dealt.numbers):
        with session.scratch_scope():
            own = count(held_out, plan.features, before.idf)
            for index, statistics in enumerate((before, after)):
                found = evaluate_held_out(held_out, plan, difference(session, statistics, own))
                errors[index] += (1 - found.accuracy) / _CHECK_FOLDS
    harmful = errors[1] - errors[0] > 1.5 / sample.size
    if harmful:
        _log.warning(
            "Left out the unlabelled rows: they raised the held-out error from %.0f%% to %.0f%%. "
            "A smaller unlabelled_weight may help.",
            *(100 * error for error in errors),
        )
    return harmful


def _scored(scorer: Scorer, rows: WeightedRows) -> Chain:
    return Scoring(scorer, Input.of_training(rows)).chain()
