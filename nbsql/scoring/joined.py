"""The joined rendering: a row becomes its values, and a join finds their log-probabilities."""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple, cast

from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Amount, Bag, Measurement
from nbsql.kinds.terms import ByClass, Formula, LogProbabilities, Lookup
from nbsql.scoring.scorer import Scorer, Terms
from nbsql.scoring.shapes import Shape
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

    feature: Feature
    column: int
    value: Sql
    amount: Sql | float = 1.0


class Sorted(NamedTuple):
    """Terms by how they are joined."""

    entries: list[Entry]
    measured: list[Entry]
    bags: list[tuple[Feature, int, Bag]]
    formulas: list[tuple[Feature, list[int], Formula]]


def contributions(
    scorer: Scorer,
    terms: Terms,
    rows: Sql,
    shape: Shape,
    asked: Sql | None = None,
    by_column: bool = False,
) -> Sql:
    """CTEs that end in `nb__contributions`: (nb__row, feature, column, value, class_index,
    contribution).

    rows: a relation with the terms' working columns, and `nb__row`.
    asked: a list of the class indexes wanted for each row, if not all.
    """
    classes, numbers = scorer.classes, cast(dict[str, Any], scorer.numbers)
    counted = {f.name: f for f, _ in terms if isinstance(numbers[f.name], LogProbabilities)}
    stored = [name for name in counted if name in scorer.large or not shape.holds_small_tables]
    indexed = {
        feature.name: term.values
        for feature, term in terms
        if isinstance(term, Lookup) and term.index and feature.name not in stored
    }
    by_shape, listed = _sorted(scorer, terms, indexed), []
    if small := [feature for name, feature in counted.items() if name not in stored]:
        tables = [held_table(scorer, each, indexed.get(each.name), by_column) for each in small]
        listed.append(_sql.held(tables, classes))
    if stored and "indexed" in scorer.tables:
        listed.append(_sql.indexed(scorer.tables["indexed"]))
    elif stored:
        listed.append(stored_by_value(scorer, terms, stored, only_the_rows=not shape.is_correlated))
    gaussians = None
    if curves := {each.feature.name: numbers[each.feature.name] for each in by_shape.measured}:
        gaussians = (
            _tables.held_gaussians(curves)
            if shape.holds_small_tables
            else _tables.stored_gaussians(scorer.tables["gaussians"], classes)
        )
    defaults = {name: numbers[name].defaults for name in stored}
    return _sql.contributions(rows, asked, by_shape, listed, defaults, gaussians, len(classes))


def stored_by_value(scorer: Scorer, terms: Terms, names: Sequence[str], only_the_rows: bool) -> Sql:
    """These features' rows of the model's table. A correlated query would pick them per row."""
    by_spelling = [f.name for f, term in terms if isinstance(term, Bag) and term.by_spelling]
    table = scorer.tables["log_probabilities"]
    return _sql.stored(table, scorer.classes, names, by_spelling, only_the_rows)


def _sorted(scorer: Scorer, terms: Terms, indexed: Container[str]) -> Sorted:
    numbers = {column: number for number, column in enumerate(scorer.columns, 1)}
    found = Sorted([], [], [], [])
    for feature, term in terms:
        column = numbers[feature.columns[getattr(term, "column", 0)]]
        if isinstance(term, Lookup):
            key = term.index if term.index and feature.name in indexed else term.value
            found.entries.append(Entry(feature, column, key, term.amount or 1.0))
        elif isinstance(term, Amount):
            found.entries.append(Entry(feature, column, literal(term.value), term.amount))
        elif isinstance(term, Measurement):
            found.measured.append(Entry(feature, column, term.number))
        elif isinstance(term, Bag):
            found.bags.append((feature, column, term))
        else:
            found.formulas.append((feature, [numbers[each] for each in feature.columns], term))
    return found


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
