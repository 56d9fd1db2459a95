"""The joined rendering: a row becomes its values, and a join finds their log-probabilities."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Amount, Bag, Measurement
from nbsql.kinds.terms import ByClass, Formula, LogProbabilities, Lookup
from nbsql.scoring.scorer import Scorer, Terms
from nbsql.sql import Sql, Template, literal

_sql = Template("scoring/joined")
_tables = Template("scoring/tables")


class HeldTable(NamedTuple):
    """A small feature's rows, as they travel with a query."""

    feature: str
    keys: Sequence[str | None] | Sequence[int]
    """Values; or their indexes, where a row finds its value by one."""
    log_ps: Sequence[ByClass]
    idf: Sequence[float] = ()
    columns: Sequence[int] = ()
    """Where each row is one column's share of a value's log-probabilities."""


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
    indexed: dict[str, Sequence[str | None]] = {}
    for feature, term in terms:
        name, column = feature.name, numbers[feature.columns[getattr(term, "column", 0)]]
        if isinstance(term, Lookup):
            if held and term.index and name not in scorer.large:
                indexed[name] = term.values
            key = term.index if name in indexed and term.index else term.value
            entries.append(Entry(name, column, key, term.amount or 1.0))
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
        [held_table(scorer, each, indexed.get(each.name), by_column) for each in small],
        {name: tables[name].defaults for name in stored},
        gaussians,
        scorer,
        correlated,
    )


def held_table(
    scorer: Scorer,
    feature: Feature,
    values: Sequence[str | None] | None = None,
    by_column: bool = False,
) -> HeldTable:
    """Keyed by position among the `values`, if those are given."""
    table: Any = scorer.numbers[feature.name]
    shares = feature.kind.shares(feature, table) if by_column else None
    rows = list(shares or ((value, 0, log_ps) for value, log_ps in table.rows.items()))
    positions = {value: number for number, value in enumerate(values or (), 1)}
    numbers = [scorer.columns.index(column) + 1 for column in feature.columns] if shares else []
    return HeldTable(
        feature.name,
        [value if values is None else positions.get(value, 0) for value, _, _ in rows],
        [log_ps for _, _, log_ps in rows],
        [table.idf[value] for value, _, _ in rows] if table.idf else (),
        [numbers[column] for _, column, _ in rows] if shares else (),
    )
