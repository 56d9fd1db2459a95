"""Names and values as SQL. DuckDB binds no parameters in macros, so quoting is the defence."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any


class Sql(str):
    """Text that is safe to run. Only this module and the templates make it."""

    __slots__ = ()


def identifier(*parts: str) -> Sql:
    """A quoted name, qualified if given in several parts."""
    return Sql(".".join('"' + part.replace('"', '""') + '"' for part in parts))


def literal(value: Any) -> Sql:
    """A Python value as SQL. Dates, decimals and the like become text for the reader to cast."""
    if isinstance(value, Sql):
        return value
    if value is None:
        return Sql("NULL")
    if isinstance(value, bool):
        return Sql("true" if value else "false")
    if isinstance(value, Integral):
        # Bare, a negative number after a minus sign would start a comment.
        return Sql(f"({value})" if int(value) < 0 else f"{value}")
    if isinstance(value, float):
        return Sql(f"'{float(value)!r}'::DOUBLE")
    if isinstance(value, Mapping):
        return Sql(f"MAP({literal(list(value))}, {literal(list(value.values()))})")
    if isinstance(value, list | tuple):
        return Sql(f"[{joined(map(literal, value))}]")
    text = str(value).replace("'", "''")
    if "\0" in text:
        return Sql("('" + text.replace("\0", "' || chr(0) || '") + "')")
    return Sql(f"'{text}'")


def doubles(values: Sequence[float]) -> Sql:
    """A DOUBLE[] written as one string, which DuckDB parses far faster than a list of casts."""
    return Sql(f"'[{', '.join(map(repr, map(float, values)))}]'::DOUBLE[]")


def matrix(rows: Sequence[Sequence[float]], fields: Sequence[Sql] = ()) -> Sql:
    """Rows of numbers as one string: a list of lists, or of structs if `fields` names them."""
    text = repr([tuple(row) if fields else list(row) for row in rows]).replace(",)", ")")
    row_type = f"STRUCT({' DOUBLE, '.join(map(checked, fields))} DOUBLE)" if fields else "DOUBLE[]"
    return Sql(f"'{text}'::{row_type}[]")


def texts(values: Iterable[str]) -> Sql:
    """A VARCHAR[] written as one string, for the same reason."""
    escaped = (value.replace("\\", "\\\\").replace('"', '\\"') for value in values)
    return Sql(literal("[" + ", ".join(f'"{value}"' for value in escaped) + "]") + "::VARCHAR[]")


def integers(values: Iterable[int]) -> Sql:
    """A BIGINT[] written as one string."""
    return Sql(f"'{[int(value) for value in values]}'::BIGINT[]")


def joined(fragments: Iterable[Sql], separator: str = ", ") -> Sql:
    """Fragments with a separator between them."""
    return Sql(separator.join(map(checked, fragments)))


def total(terms: Sequence[Sql]) -> Sql:
    """A sum, in balanced parentheses when long: a flat one overflows the parser's depth."""
    if len(terms) <= 32:
        return joined(terms, "\n            + ") if terms else literal(0.0)
    middle = len(terms) // 2
    return Sql(f"({total(terms[:middle])}) + ({total(terms[middle:])})")


def checked(value: object) -> Sql:
    """Let SQL and numbers through. Plain text must be quoted as a name or a value first."""
    if isinstance(value, Sql):
        return value
    if isinstance(value, int | float):
        return literal(value)
    raise TypeError(f"{value!r} reached SQL without quoting")
