"""The rounds of `learning.em`, each as one pass over the cluster's rows."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa

from nbsql.counting import add, count
from nbsql.data import Statistics, label_type
from nbsql.kinds import Feature
from nbsql.learning import em
from nbsql.planning import Plan
from nbsql.scoring import Scorer, build_scorer
from nbsql.spark.counting import IDF
from nbsql.spark.partials import summed, with_totals
from nbsql.spark.scoring import portable
from nbsql.spark.training import Reader, Training
from nbsql.spark.worker import Workspace
from nbsql.sql import Session, Template, identifier

_sql = Template("learning/em")
_log = logging.getLogger("nbsql")


def with_unlabelled(
    session: Session, training: Training, plan: Plan, labelled: Statistics
) -> Statistics:
    """Add the rows without a label, if the plan learns from them."""
    if not (options := plan.semi_supervision):
        return labelled
    training = training.reading(plan.columns)
    statistics, best = labelled, -math.inf
    for number in range(1, options.max_rounds + 1):
        _log.info("Learning from unlabelled rows, round %d", number)
        with session.scratch_scope() as keep:
            scorer, tables = portable(build_scorer(session, plan, statistics))
            guessed, totals = summed(
                session,
                training.rows,
                partial(_expect, training.reader, plan.features, scorer, options.weight),
                Workspace.of(session, {IDF: labelled.idf, **tables}),
                label_type(plan.target),
            )
            likelihood = totals.get("likelihood", 0.0)
            if number > 2 and likelihood - best < em._LEAST_RELATIVE_GAIN * abs(best):
                break
            best = likelihood
            if statistics is not labelled:
                session.discard(*statistics.tables)
            statistics = add(session, [labelled, guessed])
            keep(*statistics.tables)
    sample = training.sample(session, em._CHECK_ROWS, seed=0).labelled
    return labelled if em._does_harm(sample, plan, labelled, statistics) else statistics


def _expect(
    reader: Reader,
    features: Sequence[Feature],
    scorer: Scorer,
    factor: float,
    session: Session,
    batch: pa.Table,
) -> Statistics:
    """A batch's unlabelled rows shared among the classes, and the likelihood of all its rows."""
    census = reader.open(session, batch)
    unlabelled = census.unlabelled
    guess = _sql.guess(em._scored(scorer, unlabelled), unlabelled.columns)
    guessed = session.scratch("guessed", guess)
    known = em._scored(scorer, census.labelled)
    likelihood = session.value(_sql.likelihood(known, scorer.classes, guessed, factor))
    shared = _sql.shared_out(guessed, scorer.classes, factor)
    examples = replace(unlabelled, relation=shared, weighted=True, numbered=False)
    return with_totals(count(examples, features, identifier(IDF)), likelihood=likelihood)
