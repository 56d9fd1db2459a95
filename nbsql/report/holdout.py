"""How the model does on labelled rows, beside a model that knows only the classes' sizes."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from nbsql.counting import count
from nbsql.errors import DataError
from nbsql.planning import Roles
from nbsql.scoring import Decision, Input, fresh_scorer
from nbsql.scoring.curve import Cutoff, some_cutoffs
from nbsql.scoring.evaluation import Evaluation, evaluation_query, judged, run_evaluation
from nbsql.scoring.scores import Scoring
from nbsql.sources import Source
from nbsql.sql import Session, Template, find_column, literal
from nbsql.storage import StoredModel

_sql = Template("report/holdout")
_log = logging.getLogger("nbsql")

CURVE_STEPS = 200


class Curve(NamedTuple):
    """One class against the rest. The areas are exact, though the points are thinned."""

    label: Any
    area: float
    average_precision: float
    false_positives: list[float]
    true_positives: list[float]
    precisions: list[float]
    flagged: list[float]
    """As a share of the rows."""


class Holdout(NamedTuple):
    model: Evaluation
    baseline: Evaluation
    curves: list[Curve]
    cutoffs: list[Cutoff]
    is_training: bool
    """Whether these are the very rows that the model learnt."""

    @property
    def labels(self) -> list[Any]:
        """Every class met or predicted, the largest first."""
        per_class = self.model.per_class
        return sorted(per_class, key=lambda label: -per_class[label].rows)

    @property
    def mistakes(self) -> list[tuple[Any, Any, float]]:
        """(actual, predicted, rows), the commonest first."""
        cells = [
            (actual, predicted, rows)
            for actual, row in self.model.confusion.items()
            for predicted, rows in row.items()
            if predicted != actual
        ]
        return sorted(cells, key=lambda mistake: -mistake[2])


def read_holdout(
    session: Session, stored: StoredModel, source: Source, decision: Decision, drawn: Sequence[int]
) -> Holdout | None:
    """With curves for the classes of the `drawn` indexes. None if no row has a label."""
    target = stored.plan.target.name
    label = source.value(find_column(source.columns, target)) if source.has(target) else None
    [(size, labelled)] = session.rows(_sql.sizes(source.relation, literal(label)))
    if not size:
        raise DataError("There are no rows to evaluate on.")
    if not labelled:
        _log.warning("No row has a label in %r, so the report shows no metrics.", target)
        return None
    scorer, rows = stored.scorer(session), Input.of(source)
    scoring, labels = Scoring(scorer, rows, decision.as_sql(scorer.classes)), scorer.classes.labels
    featureless = replace(stored.plan, features=(), priors="empirical")
    guesser = fresh_scorer(session, featureless, stored.statistics)
    guessing = Scoring(guesser, rows, Decision(decision.positive).as_sql(guesser.classes))
    model, baseline = (run_evaluation(session, evaluation_query(s)) for s in (scoring, guessing))
    curves = [
        Curve(labels[index - 1], *curve)
        for index, *curve in session.rows(_sql.curves(judged(scoring), drawn, CURVE_STEPS))
    ]
    has_positive = curves and decision.positive is not None
    cutoffs = some_cutoffs(session, scoring, None, decision.positive) if has_positive else []
    is_training = _are_training_rows(session, stored, source, model.rows)
    if is_training:
        _log.warning("These are the rows that the model learnt, so the figures flatter it.")
    return Holdout(model, baseline, curves, cutoffs, is_training)


def _are_training_rows(session: Session, stored: StoredModel, source: Source, size: float) -> bool:
    """A model keeps no rows, but the same rows give the same statistics."""
    plan = stored.plan
    may_be = source.has(plan.weight) if plan.weight else size == stored.metadata.rows
    if not may_be:
        return False
    labels = stored.scorer(session).classes.texts
    rows = Roles(plan.target, plan.columns, plan.weight, labels).read(session, source)
    counted = count(rows.labelled, plan.features, stored.statistics.idf, rows.classes)
    return bool(session.value(_sql.are_equal(stored.statistics, counted)))
