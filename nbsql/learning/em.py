"""Expectation-maximisation: an unlabelled row counts in each class by its probability there."""

import logging
import math
from dataclasses import replace

from nbsql.counting import add, count
from nbsql.data import Examples, Statistics
from nbsql.planning import Census, Plan
from nbsql.planning.plan import SemiSupervision
from nbsql.scoring import Input, Scorer, build_scorer
from nbsql.scoring.decision import Rules, decision_steps
from nbsql.scoring.pipeline import chain, scoring_steps
from nbsql.sql import Sql, Template

_sql = Template("learning/em")
_log = logging.getLogger("nbsql")

_LEAST_RELATIVE_GAIN = 1e-5


def learn_unlabelled(
    census: Census, plan: Plan, options: SemiSupervision, labelled: Statistics
) -> Statistics:
    """Alternate scoring and counting until the likelihood of all the rows stops improving."""
    session = census.unlabelled.session
    statistics, best = labelled, -math.inf
    for number in range(1, options.max_rounds + 1):
        _log.info("Learning from unlabelled rows, round %d", number)
        with session.scratch_scope() as keep:
            scorer = build_scorer(session, plan, statistics)
            guessed = session.scratch(
                "guessed", _sql.guess(_scored(scorer, census.unlabelled), census.unlabelled.columns)
            )
            known = _scored(scorer, census.labelled)
            likelihood = session.value(
                _sql.likelihood(known, scorer.classes, guessed, options.weight)
            )
            # The first model lacks the unlabelled rows' words, so its likelihood is no yardstick.
            if number > 2 and likelihood - best < _LEAST_RELATIVE_GAIN * abs(best):
                break
            best = likelihood
            shared = _sql.shared_out(guessed, scorer.classes, options.weight)
            examples = replace(census.unlabelled, relation=shared, weighted=True, numbered=False)
            if statistics is not labelled:
                session.discard(*statistics.tables)
            statistics = add(session, [labelled, count(examples, plan.features, labelled.idf)])
            keep(*statistics.tables)
    return statistics


def _scored(scorer: Scorer, examples: Examples) -> Sql:
    steps = [*scoring_steps(scorer, relative=False), *decision_steps(scorer.classes, Rules())]
    return chain(scorer, Input.from_examples(examples), steps)
