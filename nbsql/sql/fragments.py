"""Names and values as SQL. DuckDB binds no parameters in macros, so quoting is the defence."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any, TypeVar

T = TypeVar("T")

RESERVED_PREFIX = "nb__"
"""Begins the name of every working column, so that none can be mistaken for the user's."""

_LINE_END_OR_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|(\n)""")


class Sql(str):
    """Text that is safe to run. Only this module and the templates make it."""

    __slots__ = ()


def identifier(*parts: str) -> Sql:
    """A quoted name, qualified if given in several parts."""
    return Sql(".".join('"' + part.replace('"', '""') + '"' for part in parts))


@lru_cache(1 << 14)
def working_name(label: str) -> Sql:
    """The name of a working column or step, in quotes only if it needs them."""
    name = RESERVED_PREFIX + label
    return Sql(name) if re.fullmatch(r"[a-z0-9_]+", name) else identifier(name)


def literal(value: Any) -> Sql:
    """A Python value as SQL. Dates, decimals and the like become text for the reader to cast."""
    if isinstance(value, Sql):
        return value
    if value is None:
        return Sql("NULL")
    if isinstance(value, bool):
        return Sql("true" if value else "false")
    if isinstance(value, float):
        digits = repr(float(value))
        if not math.isfinite(value):
            return Sql(f"'{digits}'::DOUBLE")
        # Without an exponent it would be a DECIMAL.
        return Sql(digits if "e" in digits else f"{digits.removesuffix('.0')}e0")
    if isinstance(value, str):
        text = value.replace("'", "''")
        if "\0" in text:
            return Sql("('" + text.replace("\0", "' || chr(0) || '") + "')")
        return Sql(f"'{text}'")
    if isinstance(value, int | Integral):
        return Sql(value)
    if isinstance(value, Mapping):
        entries = (f"{literal(key)}: {literal(item)}" for key, item in value.items())
        return Sql(f"MAP {{{', '.join(entries)}}}")
    if isinstance(value, list | tuple):
        return Sql(f"[{joined(map(literal, value))}]")
    return literal(str(value))


def doubles(values: Sequence[float | None]) -> Sql:
    """A DOUBLE[] written as one string, which DuckDB parses far faster than a list of casts."""
    text = repr([None if value is None else float(value) for value in values])
    return Sql(f"'{text.replace('None', 'NULL')}'::DOUBLE[]")


def matrix(rows: Sequence[Any], fields: Sequence[Sql] = ()) -> Sql:
    """Nested lists of numbers as one string. With `fields`, each row is a struct of them."""
    text = repr([tuple(row) if fields else list(row) for row in rows]).replace(",)", ")")
    if fields:
        return Sql(f"'{text}'::STRUCT({' DOUBLE, '.join(map(checked, fields))} DOUBLE)[]")
    depth = max(len(text) - len(text.lstrip("[")), 2)
    return Sql(f"'{text}'::DOUBLE{'[]' * depth}")


def block_matrix(blocks: Sequence[Sequence[Sequence[float]]]) -> Sql:
    """A struct for each column of the blocks: its part of each, as `block1`, `block2`, ..."""
    columns = zip(*(map(list, zip(*block, strict=True)) for block in blocks), strict=True)
    fields = ", ".join(f"block{number} DOUBLE[]" for number in range(1, len(blocks) + 1))
    return Sql(f"'{list(columns)}'::STRUCT({fields})[]")


def texts(values: Iterable[str | None]) -> Sql:
    """A VARCHAR[]. A long one is written as one string, for the same reason."""
    values = list(values)
    if 0 < len(values) <= 8 and None not in values:
        return literal([str(value) for value in values])
    return Sql(literal(_spelt_list(values)) + "::VARCHAR[]")


def _spelt_list(values: Iterable[str | None]) -> str:
    items = (
        "NULL" if value is None else '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        for value in values
    )
    return f"[{', '.join(items)}]"


def text_lists(lists: Iterable[Iterable[str] | None]) -> Sql:
    """A VARCHAR[][] written as one string. None is an empty list."""
    return Sql(
        literal(f"[{', '.join(_spelt_list(each or ()) for each in lists)}]") + "::VARCHAR[][]"
    )


def booleans(values: Iterable[bool | None]) -> Sql:
    """A BOOLEAN[] written as one string."""
    return Sql(f"'[{joined(map(literal, values))}]'::BOOLEAN[]")


def integers(values: Iterable[int]) -> Sql:
    """A BIGINT[] written as one string."""
    return Sql(f"'[{','.join(str(int(value)) for value in values)}]'::BIGINT[]")


def joined(fragments: Iterable[Sql], separator: str = ", ") -> Sql:
    """Fragments with a separator between them."""
    return Sql(separator.join(map(checked, fragments)))


def total(terms: Sequence[Sql]) -> Sql:
    """A sum, in balanced parentheses when long: a flat one overflows the parser's depth."""
    if len(terms) <= 32:
        return joined(terms, "\n    + ") if terms else literal(0.0)
    middle = len(terms) // 2
    return Sql(f"({total(terms[:middle])}) + ({total(terms[middle:])})")


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """Runs of at most `size` items, for lists that are too long for one statement or expression."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def indented(fragment: Sql, spaces: int = 4) -> Sql:
    """With its later lines moved right. Line ends inside quotes are data, and stay."""
    if "\n" not in checked(fragment):
        return checked(fragment)
    margin = " " * spaces
    return Sql(_LINE_END_OR_QUOTED.sub(lambda m: m[0] + margin if m[1] else m[0], fragment))


def as_text(query: Sql) -> Sql:
    """A query as a string for `query()`, in dollar quotes so that it still reads as SQL."""
    quote = "$sql$"
    while quote in checked(query):
        quote = f"{quote[:-1]}_$"
    return Sql(f"{quote}\n{query}\n{quote}")


def comment(text: str) -> Sql:
    """A comment to the end of the line, which no character in the text can end early."""
    return Sql("-- " + "".join(each if each.isprintable() else " " for each in text))


def checked(value: object) -> Sql:
    """Let SQL and numbers through. Plain text must be quoted as a name or a value first."""
    if isinstance(value, Sql):
        return value
    if isinstance(value, int | float):
        return literal(value)
    raise TypeError(f"{value!r} reached SQL without quoting")
