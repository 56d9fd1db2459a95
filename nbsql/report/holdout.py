"""How the model does on labelled rows, beside a model that knows only the classes' sizes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from nbsql.scoring import Input, Scorer, fresh_scorer
from nbsql.scoring.evaluation import Evaluation, evaluation_query, labelled_chain, run_evaluation
from nbsql.scoring.scores import Scoring
from nbsql.sql import Session, Template
from nbsql.storage import StoredModel

_sql = Template("report/roc")

ROC_STEPS = 200


class Roc(NamedTuple):
    """One class against the rest. The area is exact, though the points are thinned."""

    label: Any
    area: float
    false_positives: list[float]
    true_positives: list[float]


class Holdout(NamedTuple):
    model: Evaluation
    baseline: Evaluation
    curves: list[Roc]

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
    session: Session, stored: StoredModel, rows: Input, indexes: Sequence[int]
) -> Holdout:
    """With ROC curves for the classes of these indexes."""
    scorer = stored.scorer(session)
    featureless = replace(stored.plan, features=(), priors="empirical")
    model, baseline = (
        run_evaluation(session, evaluation_query(Scoring(each, rows)))
        for each in (scorer, fresh_scorer(session, featureless, stored.statistics))
    )
    return Holdout(model, baseline, _curves(session, scorer, rows, indexes))


def _curves(session: Session, scorer: Scorer, rows: Input, indexes: Sequence[int]) -> list[Roc]:
    classes = scorer.classes
    scored = labelled_chain(Scoring(scorer, rows))
    return [
        Roc(classes.labels[index - 1], *curve)
        for index, *curve in session.rows(_sql.curves(scored, classes, indexes, ROC_STEPS))
    ]
