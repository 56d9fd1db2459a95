"""All that one database says differently from the next."""

from collections.abc import Callable
from dataclasses import dataclass

from nbsql.sql import Sql

Macro = Callable[..., Sql]


@dataclass(frozen=True, kw_only=True)
class Engine:
    """`name` in a macro's arguments turns "levels" into the model's own `nb_<model>_levels`."""

    title: str
    longest_name: int
    """In bytes."""
    most_columns: int

    text: Callable[[str], Sql]
    label: Callable[[str, str], Sql]
    """A literal, from DuckDB's text and type."""
    greatest: Macro
    fail: Macro
    """(message, cell): a number that raises an error when it is reached."""

    number: Macro
    """(cell, column, whether text may be read, name): finite, or NULL for a gap."""
    seconds: Macro
    """(cell, column, name): since 1970."""
    calendar: Macro
    """(seconds, "month", "weekday" or "hour")"""
    spelt: Macro
    """(cell, column): as text that compares byte by byte."""
    spelt_number: Macro
    """(level, column): what `spelt` makes of that number."""
    plain: Macro
    """(text, name): without its case, padding and trailing zeros."""
    items: Macro
    entries: Macro
    """(cell): a query of (value, amount)."""
    words: Macro | None = None
    """(text, tokeniser, stop words, name): the same."""

    join_term: Macro
    """(table, feature): a join that adds the row `known` to each of the `terms`."""
    array: Macro | None = None
    """(table, column, rows): its first rows as an array, where that is quicker than joins."""
    script: Macro
    """(a `Script`)"""
