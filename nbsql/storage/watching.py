"""A stored model beside new rows: `drift`, and the warnings that other jobs give unasked."""

import logging
import math
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from nbsql.data import WeightedRows
from nbsql.planning.training_set import read_weight
from nbsql.scoring import Input, Scorer
from nbsql.scoring.drift import drift_query, suspects_query
from nbsql.scoring.evaluation import evaluation_query, run_evaluation
from nbsql.scoring.scores import Scoring
from nbsql.scoring.watches import Watch, watches
from nbsql.sql import Session, Sql, Template, identifier, literal
from nbsql.storage.stored import StoredModel
from nbsql.wording import percent

_sql = Template("storage/watching")
_log = logging.getLogger("nbsql")

SAMPLE_ROWS = 1_000
_STRANGE_SHARE = 0.25
_LEAST_ROWS_TO_JUDGE = 20


def drift(
    stored: StoredModel, scorer: Scorer, rows: Input, columns: Collection[str] | None = None
) -> Sql:
    """The query behind `Model.drift`. Rows count by the model's weight column, if they have it."""
    watched, learnt_rows = _watched(scorer, columns), literal(stored.metadata.rows)
    return drift_query(watched, rows, _weight(stored, rows), stored.guarded_statistics, learnt_rows)


def _watched(scorer: Scorer, columns: Collection[str] | None) -> list[Watch]:
    return [w for w in watches(scorer) if columns is None or w.cast.column.name in columns]


def _weight(stored: StoredModel, rows: Input) -> Sql:
    source, name = rows.source, stored.plan.weight
    assert source
    return read_weight(source, name) if name and source.has(name) else literal(1)


def warn_of_strange_columns(
    session: Session, stored: StoredModel, scorer: Scorer, rows: Input
) -> None:
    """Name each column that counts in a score and is largely unseen or out of range."""

    def strange(some: Input, columns: Collection[str]) -> dict[str, list[float]]:
        if not columns:
            return {}
        query = _sql.strange(drift(stored, scorer, some, columns), _STRANGE_SHARE)
        return {name: shares for name, *shares in session.rows(query)}

    def screened(some: Input) -> dict[str, list[float]]:
        watched, weight = _watched(scorer, used), _weight(stored, some)
        query = suspects_query(watched, some, weight, stored.guarded_statistics, _STRANGE_SHARE)
        return strange(some, [name for (name,) in session.rows(query)])

    source = rows.source
    assert source
    used = {column.name for feature in scorer.weighed for column in feature.columns} - source.absent
    if not used:
        return
    if not source.costly and source.rows is not None and source.rows <= SAMPLE_ROWS:
        found = screened(rows) if source.rows > 1 else {}  # One row proves nothing.
    else:
        # Drawing from a text file or a query would cost a second reading, so their first rows
        # raise the suspicion; but files are often sorted, so all rows must confirm it.
        drawn = Input(_sql.drawn(rows.relation, SAMPLE_ROWS), replace(source, costly=True))
        found = strange(rows, screened(rows.first(SAMPLE_ROWS) if source.costly else drawn))
    for name, (unseen, out_of_range) in found.items():
        _log.warning(
            "Column %r is %s %s. Has its coding or its unit changed? See drift.",
            name,
            percent(unseen + out_of_range),
            "values that the model never saw" if unseen else "outside the range that it learnt",
        )


def warn_of_strange_batch(session: Session, stored: StoredModel, sample: WeightedRows) -> None:
    """Before the model learns these rows: strange columns, and labels that it gets wrong."""
    scorer, plan = stored.scorer(session), stored.plan
    rows = Input.of_training(sample, plan.target)
    warn_of_strange_columns(session, stored, scorer, rows)
    if sample.size < _LEAST_ROWS_TO_JUDGE:
        return
    query = evaluation_query(Scoring(scorer, rows), identifier("nb__weight"), roc_auc=False)
    found, expected = run_evaluation(session, query), plan.estimated_accuracy
    if expected is None:
        # A textbook model is too sure of itself, so it must also be little better than guessing.
        expected = sum(each.rows * each.probability for each in found.calibration) / found.rows
        predicted = sum(found.confusion.values(), Counter[object]())
        agreeing = (each.total() * predicted[label] for label, each in found.confusion.items())
        guessing = sum(agreeing) / found.rows**2
        if found.accuracy > guessing + 0.1 * (1 - guessing):
            return
    chance = 1 / sample.size + 1 / max(stored.metadata.history[0].rows, 1)
    if expected - found.accuracy > 0.15 + 1.5 * math.sqrt(chance):
        _log.warning(
            "The model gets %s of this batch's labels wrong, where it expects %s. If %r is "
            "recoded or out of line with its rows, forget the batch again.",
            percent(1 - found.accuracy),
            percent(1 - expected),
            plan.target.name,
        )
