"""What the data says about each column: whether it varies, names rows, or is prose."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nbsql.data import WeightedRows
from nbsql.sql import Column, Session, Sql, Template

_sql = Template("planning/profile")

_SAMPLE_ROWS = 2_000

IDENTIFIER_SHARE = 0.98
"""At least this share of an identifier's values differ."""

# With fewer rows, a column of distinct values may be chance.
_LEAST_ROWS_FOR_IDENTIFIER = 20

_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|row_?(id|num(ber)?|names?)|index|unnamed: 0)"
    r"|.*[a-z0-9](Id|ID)"
)

FlatJudge = Callable[[Sequence[Column]], dict[str, str]]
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


def flat_columns(
    examples: WeightedRows,
    columns: Sequence[Column],
    first: int | None = None,
    gaps_vary: bool = False,
) -> dict[str, str]:
    """The columns that are "empty" or "constant" in all rows, or in the `first` few.

    With `gaps_vary`, one value beside missing ones is not constant.
    """
    if not columns:
        return {}
    found = examples.session.rows(_sql.flatness(examples.relation, columns, first, gaps_vary))
    names = [column.name for column in columns]
    return _verdicts(names, {names[index]: constant for index, constant in found})


def flat_numbers(session: Session, moments: Sql, names: Sequence[str]) -> dict[str, str]:
    """The same for Gaussian features, from their moments."""
    return _verdicts(names, dict(session.rows(_sql.flat_moments(moments)))) if names else {}


def _verdicts(names: Sequence[str], constant: dict[str, bool]) -> dict[str, str]:
    flat = [name for name in names if constant.get(name, True)]
    return {name: "constant" if name in constant else "empty" for name in flat}


def profile_texts(examples: WeightedRows, columns: Sequence[Column]) -> dict[str, TextProfile]:
    """A profile for each of the columns that has a value in a sample."""
    if not columns:
        return {}
    sample = examples.sample(_SAMPLE_ROWS, columns)
    rows = examples.session.rows(_sql.texts(sample.relation, columns))
    return {name: TextProfile(*profile) for name, *profile in rows}


def identifiers(
    examples: WeightedRows, columns: Sequence[Column], profiles: dict[str, TextProfile]
) -> list[str]:
    """Columns that name rows: all values differ, and they are codes or the name says so."""

    def is_suspect(column: Column) -> bool:
        named = bool(_IDENTIFIER_NAME.fullmatch(column.name)) and examples.size > 3
        if profile := profiles.get(column.name):
            coded = profile.rows >= _LEAST_ROWS_FOR_IDENTIFIER and not profile.is_numeric
            return (
                profile.distinct >= IDENTIFIER_SHARE * profile.rows
                and not profile.is_prose
                and (named or coded)
            )
        return named and column.family == "integer"

    suspects = list(filter(is_suspect, columns))
    if not suspects:
        return []
    [shares] = examples.session.rows(_sql.distinct_shares(examples.relation, suspects))
    return [
        column.name
        for column, share in zip(suspects, shares, strict=True)
        if share >= IDENTIFIER_SHARE
    ]


def wholly_numeric(
    examples: WeightedRows, columns: Sequence[Column], profiles: dict[str, TextProfile]
) -> list[str]:
    """Text columns that hold measurements and blanks, and nothing else."""
    suspects = [c for c in columns if c.name in profiles and profiles[c.name].is_numeric]
    if not suspects:
        return []
    [verdicts] = examples.session.rows(_sql.all_numbers(examples.relation, suspects))
    return [column.name for column, numeric in zip(suspects, verdicts, strict=True) if numeric]
