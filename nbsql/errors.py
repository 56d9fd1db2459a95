"""Every failure nbsql reports. A message names the column, value or file, and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class NbsqlError(Exception):
    """The base of all nbsql's errors."""


class OptionError(NbsqlError, ValueError):
    """An option has a value that makes no sense."""


class UnknownOptionError(OptionError, TypeError):
    """No option has that name."""


class LimitError(OptionError):
    """The input is past one of the limits in `nbsql.limits`."""


class SourceError(NbsqlError):
    """A table, query, file or data frame cannot be read."""


class OutputError(NbsqlError):
    """A result cannot be written where it was asked for."""


class ColumnError(NbsqlError, ValueError):
    """A column is absent, has the wrong type, or clashes with another."""


class DataError(NbsqlError, ValueError):
    """The rows themselves rule the job out."""


class ModelError(NbsqlError):
    """A stored model cannot be used as asked."""


class ModelNotFoundError(ModelError):
    """No model has that name."""


class ModelExistsError(ModelError):
    """A model of that name is in the way."""


class DatabaseError(NbsqlError):
    """DuckDB could not do the work: a lock, a full disk, too little memory."""


class ConflictError(DatabaseError):
    """Another writer changed the model first. Nothing was written, so it is safe to retry."""


class DependencyError(NbsqlError, ImportError):
    """An optional package or program is not installed."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names for a message."""
    quoted = [repr(name) if isinstance(name, str) else str(name) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(wanted: str, known: Iterable[str]) -> str:
    """Point from a mistyped name to the likely one, or else list the choices."""
    choices = list(known)
    close = get_close_matches(wanted, choices, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from {listing(choices)}."
