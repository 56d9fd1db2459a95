"""The files in sql_templates/, each a set of Jinja macros that return SQL."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from jinja2.runtime import LoopContext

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


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling would be most of a short-lived process's time, but is no reason to need a disk."""

    @classmethod
    def if_possible(cls) -> "_CompiledTemplates | None":
        with suppress(OSError, RuntimeError):
            return cls(pattern="nbsql-%s.cache")
        return None

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _separator(loop: LoopContext, text: str = ",") -> Sql:
    return Sql("" if loop.last else text)


def _written(text: str) -> Sql:
    """A template's own words as an argument. A test allows only constants here."""
    return Sql(text)


@cache
def _environment() -> Environment:
    environment = _SqlEnvironment(
        loader=PackageLoader("nbsql.sql_templates", ""),
        undefined=StrictUndefined,
        finalize=fragments.checked,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_CompiledTemplates.if_possible(),
    )
    environment.filters.update(
        name=fragments.identifier,
        as_text=fragments.as_text,
        comment=fragments.comment,
        indent=fragments.indented,
        value=fragments.literal,
        doubles=fragments.doubles,
        integers=fragments.integers,
        matrix=fragments.matrix,
        block_matrix=fragments.block_matrix,
        texts=fragments.texts,
        text_lists=fragments.text_lists,
        booleans=fragments.booleans,
        join=fragments.joined,
        total=fragments.total,
    )
    environment.globals.update(sep=_separator, sql=_written, zip=zip)
    return environment
