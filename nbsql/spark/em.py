"""The rounds of `learning.em`, each as one pass over the cluster's rows."""

from collections.abc import Sequence
from functools import partial

import pyarrow as pa

from nbsql.data import Statistics, label_type
from nbsql.kinds import Feature
from nbsql.learning.em import CHECK_ROWS, Expectation, expect, run_rounds
from nbsql.planning import Plan
from nbsql.scoring import Scorer
from nbsql.spark.counting import IDF
from nbsql.spark.partials import summed, with_totals
from nbsql.spark.scoring import portable
from nbsql.spark.training import Reader, Training
from nbsql.spark.worker import Workspace
from nbsql.sql import Session, identifier


def with_unlabelled(
    session: Session, training: Training, plan: Plan, labelled: Statistics
) -> Statistics:
    """Add the rows without a label, if the plan learns from them."""
    if not (options := plan.semi_supervision):
        return labelled
    training = training.reading(plan.columns)

    def expectation(stored: Scorer) -> Expectation:
        scorer, tables = portable(stored)
        guessed, totals = summed(
            session,
            training.rows,
            partial(_expect, training.reader, plan.features, scorer, options.weight),
            Workspace.of(session, {IDF: labelled.idf, **tables}),
            label_type(plan.target),
        )
        return guessed, totals.get("likelihood", 0.0)

    sample = training.sample(session, CHECK_ROWS, seed=0).labelled
    return run_rounds(sample, plan, options.max_rounds, labelled, expectation)


def _expect(
    reader: Reader,
    features: Sequence[Feature],
    scorer: Scorer,
    factor: float,
    session: Session,
    batch: pa.Table,
) -> Statistics:
    census = reader.open(session, batch)
    guessed, likelihood = expect(census, features, identifier(IDF), factor, scorer)
    return with_totals(guessed, likelihood=likelihood)
