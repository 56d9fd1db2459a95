"""The joined rendering: a row becomes its values, and a join finds their log-probabilities."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Amount, Bag, Measurement
from nbsql.kinds.terms import ByClass, Formula, LogProbabilities, Lookup
from nbsql.scoring.scorer import Scorer, Terms
from nbsql.sql import Sql, Template, literal

_sql = Template("scoring/joined")
_tables = Template("scoring/tables")


class HeldRow(NamedTuple):
    """A value's log-probabilities, or one column's share of them. 0 stands for none."""

    feature: str
    value: str | None
    log_ps: ByClass
    idf: float = 0.0
    column: int = 0


class Entry(NamedTuple):
    """A value that a row has. Columns are counted from 1 over the whole model."""

    feature: str
    column: int
    value: Sql
    amount: Sql | float = 1.0


def contributions(
    scorer: Scorer,
    terms: Terms,
    rows: Sql,
    asked: Sql,
    *,
    held: bool,
    by_column: bool = False,
    correlated: bool = False,
) -> Sql:
    """CTEs that end in `nb__contributions`: (nb__row, feature, column, value, class_index, contribution).

    rows: a relation with the terms' working columns, and `nb__row`.
    asked: a list of the class indexes wanted for each.
    held: let small tables travel with the query, which then works wherever it is run.
    correlated: the query is run for each row, so what it reads of the tables must not depend on it.
    """
    numbers = {column: number for number, column in enumerate(scorer.columns, 1)}
    entries, measured, bags, formulas = [], [], [], []
    for feature, term in terms:
        name, column = feature.name, numbers[feature.columns[getattr(term, "column", 0)]]
        if isinstance(term, Lookup):
            entries.append(Entry(name, column, term.value, term.amount or 1.0))
        elif isinstance(term, Amount):
            entries.append(Entry(name, column, literal(term.value), term.amount))
        elif isinstance(term, Measurement):
            measured.append(Entry(name, column, term.number))
        elif isinstance(term, Bag):
            bags.append((name, column, term))
        elif isinstance(term, Formula):
            formulas.append((name, [numbers[each] for each in feature.columns], term))
    features = {feature.name: feature for feature, _ in terms}
    tables = {
        name: table
        for name in features
        if isinstance(table := scorer.numbers[name], LogProbabilities)
    }
    stored = [name for name in tables if name in scorer.large or not held]
    small = [features[name] for name in tables if name not in stored]
    curves: dict[str, Any] = {entry.feature: scorer.numbers[entry.feature] for entry in measured}
    gaussians = curves and (
        _tables.held_gaussians(curves)
        if held
        else _tables.stored_gaussians(scorer.tables["gaussians"], scorer.classes)
    )
    return _sql.contributions(
        rows,
        asked,
        list(features.values()),
        (entries, bags, measured, formulas),
        list(held_rows(scorer, small, by_column)),
        {name: tables[name].defaults for name in stored},
        gaussians,
        scorer,
        correlated,
    )


def held_rows(
    scorer: Scorer, features: Iterable[Feature], by_column: bool = False
) -> Iterator[HeldRow]:
    """The rows of small features' tables."""
    for feature in features:
        table: Any = scorer.numbers[feature.name]
        shares = feature.kind.shares(feature, table) if by_column else None
        if shares is None:
            for value, log_ps in table.rows.items():
                yield HeldRow(feature.name, value, log_ps, table.idf.get(value, 0.0))
        else:
            for value, column, share in shares:
                number = scorer.columns.index(feature.columns[column]) + 1
                yield HeldRow(feature.name, value, share, column=number)
