"""DuckDB draws a bounded number of distinct rows, and hands them over as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nbsql.data import Cast, Classes, WeightedRows
from nbsql.kinds.categorical import spell_level
from nbsql.sql import Column, Session, Sql, Template, identifier
from nbsql.sql.session import translated_errors
from nbsql.tuning.arrays import Floats, Integers

_sql = Template("tuning/sample")

_MOST_ROWS = 20_000
_LEAST_ROWS = 2_000
_MOST_CELLS = 2_500_000
_MOST_TEXT_BYTES = 6_000_000

_FEW_COPIES = 4
_MOST_REACH = 0.25
_STANDARD_ERRORS = 4

_PLAIN_NUMBERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "FLOAT", "DOUBLE")


class Reading(NamedTuple):
    """What to read of the rows."""

    columns: list[Column]
    """Rows that agree in these and in their class are copies."""
    casts: list[Cast]
    texts: list[Column]
    """Those of the columns whose length bounds the sample."""
    ids: list[Column]
    """Columns of which only equality matters."""


@dataclass(frozen=True)
class Draw:
    """Distinct rows in a random order. Rare classes are over-represented."""

    rows: WeightedRows
    """They are `weighted` if the input was."""
    identity: list[Column]
    """The columns that tell the rows apart."""
    positions: Integers
    """Where each row first stood in the input."""
    labels: Integers
    """Class indexes, from 0."""
    weights: Floats
    """As in the input, summed over copies."""
    inclusion: Floats
    """The chance that each row had of being drawn."""
    boosts: Floats
    """By class: how much it was favoured."""

    values: dict[Cast, Floats]
    """Numbers, or for levels their position in `levels`. NaN is missing."""
    levels: dict[Cast, list[str]]
    hashes: dict[str, Floats]
    """By name: the ids, and the columns that no cast reads."""

    @property
    def is_whole(self) -> bool:
        return bool(self.inclusion.min() >= 1)

    @property
    def population(self) -> float:
        """About how many distinct rows the input has."""
        return float((1 / self.inclusion).sum())


def draw_rows(rows: WeightedRows, classes: Classes, reading: Reading) -> Draw:
    """Copies of a row become its weight, so that the two ways to say it tune alike."""
    size = min(max(_MOST_CELLS // len(reading.columns), _LEAST_ROWS), _MOST_ROWS)
    # A class's floor is a quarter of an equal share of the sample.
    boosts = np.maximum(1, 1 / (4 * len(classes) * np.array(classes.shares)))
    given = {column.name: column for column in rows.columns}
    columns = [given[column.name] for column in reading.columns]
    extras = [column for column in reading.ids if column not in reading.columns]
    kept, rates = columns + extras, boosts * size / rows.size
    among, distinct = _contenders(rows.with_row_numbers(), classes, columns, kept, rates)
    query = _sql.draw(among, distinct, kept, boosts, reading.texts, size, _MOST_TEXT_BYTES)
    table = rows.session.scratch("drawn", query)
    drawn = replace(rows, relation=table, columns=(*columns, *extras), numbered=True)
    read = {cast.column.name for cast in reading.casts}
    hashed = list(dict.fromkeys([*reading.ids, *(c for c in columns if c.name not in read)]))
    positions, indexes, weights, priorities, offered, _, *cells = _fetch(drawn, reading, hashed)
    labels = indexes.astype(np.int64) - 1
    left_some = len(labels) == size or len(labels) < offered[0]
    inclusion = np.minimum(weights * boosts[labels] / priorities.min(), 1)
    values, levels = {}, {}
    for cast, column in zip(reading.casts, cells, strict=False):
        if cast.form == "level":
            values[cast], levels[cast] = _coded(column.tolist())
        else:
            values[cast] = _finite(column)
    hashes = zip(hashed, cells[len(reading.casts) :], strict=True)
    return Draw(
        replace(drawn, size=len(labels)),
        columns,
        positions.astype(np.int64),
        labels,
        # Threads add up the weights of copies in any order.
        weights.astype(np.float32).astype(np.float64) if (weights % 1).any() else weights,
        inclusion if left_some else np.ones(len(labels)),
        boosts if left_some else np.ones(len(classes)),
        values,
        levels,
        {column.name: _finite(each) for column, each in hashes},
    )


def _contenders(
    rows: WeightedRows, classes: Classes, columns: list[Column], kept: list[Column], rates: Floats
) -> tuple[Sql, Sql]:
    """The rows that have a chance if each class is drawn at about these `rates`; the distinct ones.

    Only a row with many copies can be drawn from far down the order of u. So the top of that order
    is enough, unless it shows such rows, or lacks weight that must then belong to one.
    """
    reach = np.minimum(2 * _FEW_COPIES * rates, 1)
    if not rows.weighted and reach.min() <= _MOST_REACH:
        query = _sql.within_reach(rows.relation, columns, kept, classes.relation, reach)
        among = rows.session.scratch("contenders", query)
        top = rows.session.scratch("distinct", _sql.distinct(among))
        sums, heaviest = fetch_arrays(rows.session, _sql.weights_by_class(top)).values()
        expected = rows.size * reach * classes.shares
        least = expected - _STANDARD_ERRORS * np.sqrt(expected)
        if len(sums) == len(classes) and heaviest.max() <= _FEW_COPIES and (sums >= least).all():
            return among, top
    every = _sql.within_reach(rows.relation, columns, (), classes.relation, np.ones(len(classes)))
    return rows.relation, _sql.distinct(every)


def fetch_arrays(session: Session, query: Sql) -> dict[str, Any]:
    """A query's columns, in which NULL is masked."""
    with translated_errors():
        return session.relation(query).fetchnumpy()


def _fetch(drawn: WeightedRows, reading: Reading, hashed: Sequence[Column]) -> list[Any]:
    # Thousands of casts take seconds to plan, and a column of numbers needs none.
    numeric = {column.name for column in drawn.columns if column.type in _PLAIN_NUMBERS}
    plain = {c for c in reading.casts if c.form == "number" and c.column.name in numeric}
    values = [identifier(c.column.name) if c in plain else _spelt(c) for c in reading.casts]
    variables = drawn.variables(cast for cast in reading.casts if cast not in plain)
    query = _sql.fetch(drawn.relation, variables, values, hashed)
    arrays = fetch_arrays(drawn.session, query)
    order = np.argsort(arrays["nb__shuffle"])
    return [array[order] for array in arrays.values()]


def _spelt(cast: Cast) -> Sql:
    return spell_level(cast.column, cast.ref) if cast.form == "level" else cast.ref


def _finite(cells: Any) -> Floats:
    numbers: Floats = np.ma.filled(cells.astype(np.float64), np.nan)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _coded(cells: list[str | None]) -> tuple[Floats, list[str]]:
    """Shorter levels come first, so that `r9` precedes `r10` as it would in a counter."""
    levels = sorted(sorted(cell for cell in set(cells) if cell is not None), key=len)
    codes: dict[str | None, float] = {level: code for code, level in enumerate(levels)}
    codes[None] = np.nan
    return np.fromiter(map(codes.__getitem__, cells), np.float64, len(cells)), levels
