"""Tables, queries, files and data frames, opened as rows that SQL can read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nbsql.sources.file import File

if TYPE_CHECKING:
    from nbsql.sources.opening import open_source
    from nbsql.sources.source import Source

__all__ = ["File", "Source", "open_source"]

_MODULES = {"open_source": "opening", "Source": "source"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `File` can be had without loading DuckDB.
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
