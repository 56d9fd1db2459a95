"""What the data says about each column: whether it varies, names rows, or is prose."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from nbsql.data import Statistics, WeightedRows
from nbsql.sql import Column, Session, Template

_sql = Template("planning/profile")

_SAMPLE_ROWS = 2_000

# The time to plan a query grows with the square of its expressions.
_MOST_COLUMNS_TO_HASH = 200

IDENTIFIER_SHARE = 0.98
"""At least this share of an identifier's values differ."""

# With fewer rows, a column of distinct values may be chance.
LEAST_ROWS_FOR_IDENTIFIER = 20

IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|row_?(id|num(ber)?|names?)|index|unnamed: 0)"
    r"|.*[a-z0-9](Id|ID)"
)

_ONLY_GAPS_VARY = "constant but for its gaps, which the method auto can use"

ConstantFinder = Callable[[Sequence[Column]], dict[str, str]]
"""Says which of some columns are "empty" or "constant" over all rows."""


class TextProfile(NamedTuple):
    """A sample of a text column's values."""

    rows: int
    distinct: int
    words: float
    numbers: int
    """How many are plain numbers."""

    @property
    def is_prose(self) -> bool:
        if self.words >= 5:
            return self.distinct > 1
        varied = self.distinct > 0.5 * self.rows
        return varied and self.words >= (1.5 if self.rows >= 50 else 2.5)

    @property
    def is_numeric(self) -> bool:
        """Measurements that were stored as text, rather than a few numeric codes."""
        return self.numbers == self.rows and self.distinct > max(50, 0.2 * self.rows)


def constant_columns(
    rows: WeightedRows,
    columns: Sequence[Column],
    first: int | None = None,
    gaps_vary: bool = False,
) -> dict[str, str]:
    """The columns that are "empty" or "constant" in all rows, or in the `first` few.

    With `gaps_vary`, one value beside missing ones is not constant.
    """
    if len(columns) > _MOST_COLUMNS_TO_HASH:
        columns = _alike_at_first(rows, columns)
    if not columns:
        return {}
    names = [column.name for column in columns]
    found = rows.session.rows(_sql.constancy(rows.relation, columns, first))
    reasons = _reasons(names, [(names[index], *rest) for index, *rest in found])
    return {n: why for n, why in reasons.items() if not (gaps_vary and why == _ONLY_GAPS_VARY)}


def _alike_at_first(rows: WeightedRows, columns: Sequence[Column]) -> list[Column]:
    """Without the numbers that a glance at a few rows shows to vary."""
    numbers = [column for column in columns if column.family in ("integer", "float")]
    glance = rows.session.rows(_sql.first_rows(rows.relation, numbers)) if numbers else []
    varying = {
        column.name
        for column, cells in zip(numbers, zip(*glance, strict=True), strict=False)
        if len({cell for cell in cells if cell is not None and math.isfinite(cell)}) > 1
    }
    return [column for column in columns if column.name not in varying]


def constant_numbers(
    session: Session, statistics: Statistics, names: Sequence[str]
) -> dict[str, str]:
    """The same for Gaussian features, from their moments."""
    if not names:
        return {}
    return _reasons(
        names, session.rows(_sql.constant_moments(statistics.moments, statistics.classes))
    )


def _reasons(names: Sequence[str], found: Sequence[tuple[Any, ...]]) -> dict[str, str]:
    """`found` has (name, is constant, has missing) for each column with a value."""
    reasons = dict.fromkeys(names, "empty")
    for name, is_constant, has_missing in found:
        if not is_constant:
            reasons.pop(name, None)
        elif name in reasons:
            reasons[name] = _ONLY_GAPS_VARY if has_missing else "constant"
    return reasons


def profile_texts(rows: WeightedRows, columns: Sequence[Column]) -> dict[str, TextProfile]:
    """A profile for each of the columns that has a value in a sample."""
    if not columns:
        return {}
    sample = rows.sample(_SAMPLE_ROWS, columns)
    found = rows.session.rows(_sql.texts(sample.relation, columns))
    return {name: TextProfile(*profile) for name, *profile in found}


def is_named_like_an_id(column: Column) -> bool:
    return bool(IDENTIFIER_NAME.fullmatch(column.name))


def identifiers(
    rows: WeightedRows, columns: Sequence[Column], profiles: dict[str, TextProfile], by_name: bool
) -> list[str]:
    """Columns that name rows: all values differ, and the name says so.

    Unless `by_name`, it is enough that they are short strings.
    """

    def is_suspect(column: Column) -> bool:
        named = is_named_like_an_id(column) and rows.size > 3
        if profile := profiles.get(column.name):
            coded = profile.rows >= LEAST_ROWS_FOR_IDENTIFIER and not profile.is_numeric
            return (
                profile.distinct >= IDENTIFIER_SHARE * profile.rows
                and not profile.is_prose
                and (named or (coded and not by_name))
            )
        return named and column.family == "integer"

    suspects = list(filter(is_suspect, columns))
    if not suspects:
        return []
    [shares] = rows.session.rows(_sql.distinct_shares(rows.relation, suspects))
    return [
        column.name
        for column, share in zip(suspects, shares, strict=True)
        if share >= IDENTIFIER_SHARE
    ]


def wholly_numeric(
    rows: WeightedRows, columns: Sequence[Column], profiles: dict[str, TextProfile]
) -> list[str]:
    """Text columns that hold measurements and blanks, and nothing else."""
    suspects = [c for c in columns if c.name in profiles and profiles[c.name].is_numeric]
    if not suspects:
        return []
    [verdicts] = rows.session.rows(_sql.all_numbers(rows.relation, suspects))
    return [column.name for column, numeric in zip(suspects, verdicts, strict=True) if numeric]
