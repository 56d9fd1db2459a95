"""Judging statistics on rows that they do not hold."""

from dataclasses import replace

from nbsql.data import Statistics, WeightedRows
from nbsql.planning import Plan
from nbsql.scoring import Input, fresh_scorer
from nbsql.scoring.evaluation import Evaluation, evaluation_query, run_evaluation
from nbsql.scoring.scores import Scoring
from nbsql.scoring.shapes import FEW_ROWS
from nbsql.sql import Template, identifier

_relations = Template("sql/relations")


def evaluate_held_out(
    held_out: WeightedRows, plan: Plan, statistics: Statistics, roc_auc: bool = False
) -> Evaluation:
    """The metrics of a model that is never stored."""
    session = held_out.session
    scorer = fresh_scorer(session, plan, statistics)
    if held_out.size > FEW_ROWS:
        # A filter leaves thin batches of rows, and scoring pays by the batch. Storing packs them.
        held_out = replace(held_out, relation=_relations.spread_over_threads(held_out.relation))
    rows = Input.of_training(held_out, plan.target)
    query = evaluation_query(Scoring(scorer, rows), identifier("nb__weight"), roc_auc)
    return run_evaluation(session, query)
