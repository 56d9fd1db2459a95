"""One row of the source in another database, and the working columns that kinds add to it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nbsql.cells.notation import Notation
from nbsql.data import Cast
from nbsql.errors import ModelError
from nbsql.export.alphabet import decomposed
from nbsql.export.engine import Engine
from nbsql.kinds.portable import bounded
from nbsql.kinds.terms import LogProbabilities
from nbsql.sql import Column, Sql, Template, identifier
from nbsql.sql.columns import fold_case, fresh_name

_sql = Template("export/row")

# Up to here, comparing with each level in turn is faster than an index.
_FEW_LEVELS = 64
_SPELT_ALIKE = re.compile(
    r"(MAP\()?(VARCHAR|ENUM\(.*\)|UUID|U?[A-Z]*INT(EGER)?)(\[\d*\]|, .*)", re.S
)


class Names:
    """Gives out names that differ, even once the engine has cut them short."""

    def __init__(self, longest: int, *taken: str) -> None:
        self._longest, self._taken = longest, set(map(fold_case, taken))

    def new(self, wanted: str) -> str:
        printable = "".join(each if each.isprintable() else " " for each in wanted)
        return fresh_name(printable, self._taken, self._longest)


@dataclass
class ForeignRow:
    """See `nbsql.kinds.portable.Row`."""

    engine: Engine
    name: Callable[[str], Sql]
    levels: Mapping[str, LogProbabilities]

    steps: dict[str, dict[Sql, Sql]] = field(default_factory=dict)
    """Each step's expressions, with their names."""
    spellings: list[tuple[Sql, Sql, bool, int]] = field(default_factory=list)
    """(list, spelling, whether it is plain, index)"""
    plain_letters: set[str] = field(default_factory=set)
    stop_words: set[str] = field(default_factory=set)
    reads_words: bool = False

    def __post_init__(self) -> None:
        self._names, self._lists = Names(self.engine.longest_name), Names(1_000)
        self._found: dict[tuple[Any, ...], Sql] = {}

    def define(self, step: str, label: str, expression: Sql) -> Sql:
        names = self.steps.setdefault(step, {})
        if expression not in names:
            names[expression] = identifier(self._names.new(label))
        return _sql.working(names[expression])

    def cell(self, cast: Cast) -> Sql:
        engine, column = self.engine, cast.column
        cell = _sql.cell(column.name)
        if cast.form in ("level", "text"):
            if cast.form == "level" and column.family == "other":
                raise self._unlike(column)
            return self.define("read", column.name, engine.spelt(cell, column))
        if column.family == "time":
            seconds = self.define("read", column.name, engine.seconds(cell, column, self.name))
            if cast.form in ("number", "count"):
                return seconds
            label = f"{cast.form}_{column.name}"
            return self.define("derived", label, engine.calendar(seconds, cast.form))
        read = engine.number(cell, column, Notation.of(column).plain, self.name)
        x = self.define("read", column.name, read)
        if cast.form == "count":
            return self.define("derived", f"count_{column.name}", self._count(x, column))
        return x

    def level(self, cast: Cast, levels: Sequence[str], aliases: Mapping[str, str | None]) -> Sql:
        column, text = cast.column, self.cell(cast)
        if (key := (text, *levels)) not in self._found:
            indexes = {level: index for index, level in enumerate([*levels, None], 1)}
            exact = {self._spelt(level, column): indexes[level] for level in levels}
            plain = {decomposed(alias): indexes[level] for alias, level in aliases.items()}
            if column.family == "boolean":  # As SQLite stores them.
                exact |= {self.engine.text(digit): plain[digit] for digit in "01" if digit in plain}
            self.plain_letters.update(*plain)
            found = self._find(column.name, text, exact, plain, len(levels) + 1, len(levels) + 2)
            self._found[key] = self.define("found", f"level_{column.name}", found)
        return self._found[key]

    def position(self, label: str, text: Sql, texts: Sequence[str]) -> Sql:
        exact = {self.engine.text(each): index for index, each in enumerate(texts, 1)}
        found = self._find(label, text, exact, {}, None, len(texts) + 1)
        return self.define("compared", f"index_{label}", found)

    def terms(self, cast: Cast, tokeniser: Any = None) -> Sql:
        engine, column = self.engine, cast.column
        cell = _sql.cell(column.name)
        if tokeniser:
            return self._words(engine.spelt(cell, column), column, tokeniser)
        if not _SPELT_ALIKE.fullmatch(column.type):
            raise self._unlike(column)
        if cast.form == "list":
            return engine.items(cell)
        amount = Sql("amount")
        counted = self._count(amount, column, bounded(amount, 1e-100, 1e100))
        return _sql.entries(engine.entries(cell), counted)

    def greatest(self, numbers: Sequence[Sql]) -> Sql:
        return self.engine.greatest(numbers)

    def _words(self, text: Sql, column: Column, tokeniser: Any) -> Sql:
        engine = self.engine
        if not engine.words:
            raise ModelError(
                f"{engine.title} has no regular expressions to split {column.name!r} into words. "
                "Fit without that column, or export for PostgreSQL."
            )
        if tokeniser.pattern:
            raise ModelError(
                f"The pattern for {column.name!r} is RE2, and {engine.title} would match it "
                "differently. Fit without pattern."
            )
        stop_words = {w.lower() if tokeniser.lowercase else w for w in tokeniser.stop_words or ()}
        self.stop_words |= stop_words
        self.reads_words = True
        return engine.words(text, tokeniser, list(map(engine.text, sorted(stop_words))), self.name)

    def _find(
        self,
        label: str,
        text: Sql,
        exact: Mapping[Sql, int],
        plain: Mapping[str, int],
        gap: int | None,
        unknown: int,
    ) -> Sql:
        engine, own = self.engine, self.engine.text(self._lists.new(label))
        is_few = len(exact) <= _FEW_LEVELS
        ways: list[tuple[Sql, bool, Iterable[tuple[Sql, int]]]] = []
        if not is_few:
            ways.append((text, False, exact.items()))
        if plain:
            keys = [(engine.text(key), index) for key, index in plain.items()]
            ways.append((engine.plain(text, self.name), True, keys))
        self.spellings += [(own, key, way, index) for _, way, pairs in ways for key, index in pairs]
        few = exact if is_few else {}
        return _sql.find(text, few, gap, ways, unknown, self.name("levels"), own)

    def _spelt(self, level: str, column: Column) -> Sql:
        if column.family == "float":
            return self.engine.spelt_number(level, column)
        return self.engine.text(level)

    def _count(self, x: Sql, column: Column, otherwise: Sql | None = None) -> Sql:
        message = f"Column '{column.name}' is counted, so it cannot hold the negative value "
        return _sql.not_negative(x, self.engine.fail(message, x), otherwise or x)

    def _unlike(self, column: Column) -> ModelError:
        return ModelError(
            f"Column {column.name!r} is {column.type}, whose values {self.engine.title} spells "
            "differently. Cast them to text before fitting."
        )
