"""The files in sql_templates/, each a set of Jinja macros that return SQL."""

from collections.abc import Callable, Iterable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.runtime import LoopContext

from nbsql.errors import listing
from nbsql.sql import fragments
from nbsql.sql.fragments import Sql


class Template:
    """`Template("kinds/gaussian").smooth(...)` renders the macro `smooth` of that file."""

    def __init__(self, name: str) -> None:
        self._file = f"{name}.sql"

    def __getattr__(self, macro: str) -> Callable[..., Sql]:
        if macro.startswith("_"):
            raise AttributeError(macro)
        render: Callable[..., Sql] = getattr(_environment().get_template(self._file).module, macro)
        setattr(self, macro, render)
        return render


class _SqlEnvironment(Environment):
    """Macros return `Sql`, so that one macro's output may be placed in another's."""

    @staticmethod
    def concat(parts: Iterable[str]) -> Sql:
        return Sql("".join(parts).strip())


def _separator(loop: LoopContext, text: str = ",") -> Sql:
    return Sql("" if loop.last else text)


@cache
def _environment() -> Environment:
    environment = _SqlEnvironment(
        loader=PackageLoader("nbsql.sql_templates", ""),
        undefined=StrictUndefined,
        finalize=fragments.checked,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        name=fragments.identifier,
        value=fragments.literal,
        doubles=fragments.doubles,
        integers=fragments.integers,
        matrix=fragments.matrix,
        texts=fragments.texts,
        join=fragments.joined,
        total=fragments.total,
        listing=listing,
    )
    environment.globals.update(sep=_separator, zip=zip)
    return environment
