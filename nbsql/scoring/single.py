"""Scoring one row of Python values, where planning a query would be most of the cost."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import duckdb

from nbsql.data import Cast
from nbsql.scoring.decision import Rules, scoring_steps
from nbsql.scoring.pipeline import Input, chain
from nbsql.scoring.scorer import Scorer
from nbsql.sql import Session, Sql, Template, literal

_sql = Template("scoring/single")


class Prediction(NamedTuple):
    """`label` is None if the row is undetermined, or impossible under every class."""

    label: Any
    probability: float | None
    probabilities: dict[Any, float | None]


class SingleScorer:
    """Prepares the query once, in a private database so that the caller's stays clean."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._readings = list({each.column.name: each for each in scorer.readings}.values())
        self._private: Session | None = None
        self._prepared: Rules | None = None

    def predict(self, session: Session, values: Mapping[str, Any], rules: Rules) -> Prediction:
        """`values` has the training columns' own names; those it lacks are missing."""
        cells = [_as_cell(values.get(each.column.name), each) for each in self._readings]
        if self._scorer.kept:  # Its tables are in the caller's database.
            [row] = session.rows(self._query(cells, rules))
        else:
            self._private = self._private or Session(duckdb.connect(config={"threads": 1}))
            if rules != self._prepared:
                parameters = [_sql.parameter(number) for number in range(1, len(cells) + 1)]
                self._private.run(_sql.prepare(self._query(parameters, rules)))
                self._prepared = rules
            [row] = self._private.rows(_sql.execute(self._readings, cells))
        place, probability, probabilities = row
        classes = self._scorer.classes
        by_label = {
            classes.labels[at - 1]: probabilities and probabilities[at - 1]
            for at in classes.in_label_order
        }
        return Prediction(classes.labels[place - 1] if place else None, probability, by_label)

    def _query(self, cells: list[Sql], rules: Rules) -> Sql:
        scorer = self._scorer
        steps = scoring_steps(scorer, rules, compact=True)
        rows = Input(_sql.one_row(self._readings, cells))
        return _sql.answer(chain(scorer, rows, steps), scorer.classes, rules)


def _as_cell(value: Any, reading: Cast) -> Sql:
    """Text, which every reading parses, or a list or map of it."""
    if isinstance(value, Mapping):
        return literal({_as_text(key): _as_text(n, is_number=True) for key, n in value.items()})
    if reading.form == "list" and isinstance(value, Iterable) and not isinstance(value, str):
        return literal([_as_text(item) for item in value])
    return literal(_as_text(value, is_number=reading.form in ("number", "count")))


def _as_text(value: Any, is_number: bool = False) -> str | None:
    """As DuckDB spells it. Going by the text serves numpy's and pandas' values too."""
    if isinstance(value, str):
        return value
    text = str(value)
    if text in ("True", "False"):
        return str(int(value)) if is_number else text.lower()
    return None if text in ("None", "nan", "NaT", "<NA>") else text
