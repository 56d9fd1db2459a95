"""How the model does on labelled rows, beside a model that knows only the classes' sizes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from nbsql.description import ModelTables
from nbsql.scoring import Input, Scorer, fresh_scorer
from nbsql.scoring.evaluation import Evaluation, evaluation_query, labelled_chain, run_evaluation
from nbsql.scoring.scores import Scoring
from nbsql.sql import Session, Template

_sql = Template("report/roc")

ROC_STEPS = 200


class Roc(NamedTuple):
    """One class against the rest. The area is exact, though the points are thinned."""

    label: Any
    area: float
    false_positives: list[float]
    true_positives: list[float]


class Mistake(NamedTuple):
    actual: Any
    predicted: Any
    rows: float


@dataclass(frozen=True)
class Holdout:
    model: Evaluation
    baseline: Evaluation
    curves: list[Roc]

    @property
    def labels(self) -> list[Any]:
        """Every class met or predicted, the largest first."""
        per_class = self.model.per_class
        return sorted(per_class, key=lambda label: -per_class[label].rows)

    @property
    def mistakes(self) -> list[Mistake]:
        """The commonest first."""
        cells = [
            Mistake(actual, predicted, rows)
            for actual, row in self.model.confusion.items()
            for predicted, rows in row.items()
            if predicted != actual
        ]
        return sorted(cells, key=lambda mistake: -mistake.rows)


def read_holdout(
    session: Session, tables: ModelTables, scorer: Scorer, rows: Input, places: Sequence[int]
) -> Holdout:
    """With ROC curves for the classes at `places`."""
    featureless = replace(tables.plan, features=(), priors="empirical")
    model, baseline = (
        run_evaluation(session, evaluation_query(Scoring(each, rows)))
        for each in (scorer, fresh_scorer(session, featureless, tables.statistics))
    )
    return Holdout(model, baseline, _curves(session, scorer, rows, places))


def _curves(session: Session, scorer: Scorer, rows: Input, places: Sequence[int]) -> list[Roc]:
    classes = scorer.classes
    scored = labelled_chain(Scoring(scorer, rows))
    return [
        Roc(classes.labels[place - 1], *curve)
        for place, *curve in session.rows(_sql.curves(scored, classes, places, ROC_STEPS))
    ]
