"""Judging statistics on rows that they do not hold."""

from dataclasses import replace

from nbsql.data import Statistics, WeightedRows
from nbsql.errors import DataError
from nbsql.planning import Plan
from nbsql.scoring import Input, fresh_scorer
from nbsql.scoring.evaluation import Evaluation, evaluation_query, run_evaluation
from nbsql.scoring.scores import Scoring
from nbsql.scoring.shapes import FEW_ROWS
from nbsql.sql import Sql, Template, find_column, identifier

_sql = Template("learning/holdout")
_relations = Template("sql/relations")


def split(
    rows: WeightedRows, share: float, group: str | None, time: str | None
) -> tuple[WeightedRows, WeightedRows]:
    """The rows to learn from, and about that share held out, by the rules of `Folds`."""
    session, rows = rows.session, rows.with_row_numbers()
    by = (name and find_column(rows.columns, name) for name in (group, time))
    marked = session.scratch("split", _sql.marked(rows.relation, share, *by))
    sides = (_sql.side(marked, is_held_out) for is_held_out in (False, True))
    kept, held_out = (replace(rows, relation=each, size=session.count(each)) for each in sides)
    if not (kept.size and held_out.size):
        few = f"{time or group!r} has too few values" if time or group else "There are too few rows"
        raise DataError(f"{few} to hold out {100 * share:g}% and learn from the rest.")
    return kept, held_out


def held_out_scoring(
    held_out: WeightedRows, plan: Plan, statistics: Statistics
) -> tuple[Scoring, Sql | None]:
    """By a model that is never stored; and the rows' weight, if they have one."""
    scorer = fresh_scorer(held_out.session, plan, statistics)
    if held_out.size > FEW_ROWS:
        # A filter leaves thin batches of rows, and scoring pays by the batch. Storing packs them.
        held_out = replace(held_out, relation=_relations.spread_over_threads(held_out.relation))
    weight = identifier("nb__weight") if held_out.weighted else None
    return Scoring(scorer, Input.of_training(held_out, plan.target)), weight


def evaluate_held_out(
    held_out: WeightedRows, plan: Plan, statistics: Statistics, roc_auc: bool = False
) -> Evaluation:
    query = evaluation_query(*held_out_scoring(held_out, plan, statistics), roc_auc)
    return run_evaluation(held_out.session, query)
