"""One row of Python values, where planning a query would be most of the cost."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from numbers import Number
from typing import Any, NamedTuple

import duckdb

from nbsql.data import Cast
from nbsql.errors import DataError, NbsqlError
from nbsql.kinds.terms import Scope
from nbsql.scoring.decision import DecisionSql
from nbsql.scoring.inputs import Input
from nbsql.scoring.joined import stored_by_value
from nbsql.scoring.scorer import Scorer
from nbsql.scoring.scores import Scoring
from nbsql.sources import Source
from nbsql.sql import Column, Session, Sql, Template, literal
from nbsql.sql.fragments import working_name

_sql = Template("scoring/single")

_INDEXED = working_name("indexed")
_MOST_PREPARED = 64
_MOST_VALUES_TO_SCAN = 300_000
_TYPES = {"list": "VARCHAR[]", "map": "MAP(VARCHAR, VARCHAR)"}


class Prediction(NamedTuple):
    """`label` is None if the row is undetermined, or impossible under every class."""

    label: Any
    probability: float | None
    probabilities: dict[Any, float | None]


class Variant(NamedTuple):
    """What a query depends on, beside the model."""

    absent: frozenset[str]
    decision: DecisionSql
    is_ascii: bool


class SingleScorer:
    """Prepares each query once, on a private connection so that the caller's stays clean."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._casts = {cast.column.name: cast for cast in scorer.casts}
        self._private: Session | None = None
        self._prepared: dict[Variant, int] = {}
        self._calls = 0
        self._telling = {
            name
            for name in self._casts
            if any(
                name in (column.name for column in each.columns)
                and each.kind.without_evidence_from(each, [name]) != each
                for each in scorer.weighed
            )
        }

    def predict(
        self, session: Session, values: Mapping[str, Any], decision: DecisionSql
    ) -> Prediction:
        """`values` has the training columns' own names. Those that it lacks add nothing."""
        cells = [_cell(self._scorer, cast, values.get(name)) for name, cast in self._casts.items()]
        is_ascii = all(map(str.isascii, cells))
        variant = Variant(frozenset(self._telling.difference(values)), decision, is_ascii)
        self._calls += 1
        if private := self._private or self._connect(session):
            [row] = private.rows(_sql.execute(self._number(private, variant), cells))
        else:
            [row] = session.rows(self._query(cells, variant))
        index, probability, probabilities = row
        classes = self._scorer.classes
        by_label = {
            classes.labels[at - 1]: probabilities and probabilities[at - 1]
            for at in classes.in_label_order
        }
        return Prediction(classes.labels[index - 1] if index else None, probability, by_label)

    def _connect(self, session: Session) -> Session | None:
        """A large model gets a copy of its table, once it is asked a second time."""
        scorer = self._scorer
        if not scorer.large:
            self._private = Session(duckdb.connect(config={"threads": 1}))
        elif self._calls > 1:
            private = Session(session.con.cursor())
            rows = stored_by_value(scorer, scorer.terms(Scope({})), sorted(scorer.large), False)
            # It cannot see a model that the caller has yet to commit.
            with suppress(NbsqlError):
                private.run(_sql.copy(_INDEXED, rows))
                is_short = private.count(_INDEXED) <= _MOST_VALUES_TO_SCAN
                private.run(_sql.keep_plans() if is_short else _sql.index(_INDEXED))
                self._scorer = replace(scorer, tables={"indexed": _INDEXED})
                self._private = private
        return self._private

    def _number(self, private: Session, variant: Variant) -> int:
        """That of the prepared statement."""
        if variant not in self._prepared:
            if len(self._prepared) >= _MOST_PREPARED:
                self._prepared.clear()
            cells = [
                _sql.typed(Sql(f"${number}"), _type(each))
                for number, each in enumerate(self._casts.values(), 1)
            ]
            number = len(self._prepared)
            private.run(_sql.prepare(number, self._query(cells, variant)))
            self._prepared[variant] = number
        return self._prepared[variant]

    def _query(self, cells: list[Sql], variant: Variant) -> Sql:
        scorer, decision = self._scorer.without_evidence_from(variant.absent), variant.decision
        columns = tuple(Column(name, _type(each)) for name, each in self._casts.items())
        relation = _sql.one_row(dict(zip(self._casts, cells, strict=True)))
        rows = Input(relation, Source(relation, columns, rows=1), is_ascii=variant.is_ascii)
        return _sql.answer(Scoring(scorer, rows, decision).chain(), scorer.classes, decision)


def one_row(scorer: Scorer, values: Mapping[str, Any]) -> Source:
    """A source of these values alone. The model's other columns are absent."""
    casts = {cast.column.name: cast for cast in scorer.casts}
    cells, columns = {}, []
    for name, value in {**values, **dict.fromkeys(casts.keys() - values.keys())}.items():
        cast = casts.get(name)
        if cast is None or isinstance(value, str):
            cast = Cast(Column(name, "VARCHAR"), "text")
        cells[name] = _cell(scorer, cast, value)
        columns.append(Column(name, _type(cast)))
    absent = frozenset(casts).difference(values)
    return Source(_sql.one_row(cells), tuple(columns), absent=absent, rows=1)


def _type(cast: Cast) -> Sql:
    return Sql(_TYPES.get(cast.form, "VARCHAR"))


def _cell(scorer: Scorer, cast: Cast, value: Any) -> Sql:
    """Text, which every cast parses, or a list or map of it."""
    if cast.form == "map" and isinstance(value, Mapping):
        cell = _sql.map({_level(key): _number(amount) for key, amount in value.items()})
    elif cast.form == "list" and isinstance(value, Iterable) and not isinstance(value, str):
        cell = literal(list(map(_level, value)))
    elif cast.form != "level":
        cell = _number(value)
    elif isinstance(value, timedelta):  # It has lost the difference between a month and 30 days.
        levels = getattr(scorer.numbers.get(cast.column.name), "rows", None) or ()
        cell = _sql.equal_interval(_level(value), levels)
    else:
        cell = _level(value, cast.column)
    return _sql.typed(cell, _type(cast))


def _number(value: Any) -> Sql:
    """Going by the text serves numpy's and pandas' values too."""
    text = str(value)
    if isinstance(value, str):
        return literal(text)
    if isinstance(value, Number) and re.fullmatch(r"-?\d+\.\d+", text):
        return literal(f"{text}e0")  # Under a decimal comma, 1.234 would be a thousand and more.
    return literal({"True": "1", "False": "0"}.get(text, None if _is_gap(text) else text))


def _level(value: Any, trained: Column | None = None) -> Sql:
    """As DuckDB spells it in the type that training had."""
    if isinstance(value, str) or _is_gap(str(value)):
        return literal(str(value) if isinstance(value, str) else None)
    if isinstance(value, datetime) and value.tzinfo:
        return _sql.zoned(str(value.astimezone(timezone.utc).replace(tzinfo=None)))
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, int):
        return literal(str(value).lower())
    is_lossy = trained and (trained.family == "other" or trained.type == "FLOAT")
    try:
        # Both come back from DuckDB's own parser and printer, so neither can hold other SQL.
        constant = Sql(duckdb.ConstantExpression(value))
        own_type = Sql(duckdb.sqltype(trained.type)) if trained and is_lossy else None
    except duckdb.Error as error:
        raise DataError(f"{value!r} is no value that DuckDB knows. Give it as text.") from error
    return _sql.spelt(constant, own_type)


def _is_gap(text: str) -> bool:
    return text in ("None", "nan", "NaT", "<NA>")
