"""Levels, and finding a cell among them however it is spelt."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from nbsql.data import Cast
from nbsql.kinds.aggregates import Bag, Levels
from nbsql.kinds.base import NUMBERS, Feature, Smoother
from nbsql.kinds.discrete import Discrete, position
from nbsql.kinds.portable import Numbered, Row
from nbsql.kinds.terms import LogProbabilities, Lookup, Scope, Term
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/categorical")

_MOST_HELD_LEVELS = 5_000
_MOST_HELD_NUMBERS = 200_000

# CSV readers turn these words into booleans, so a level may arrive as any of its set.
_BOOLEAN_SPELLINGS = ({"true", "t", "yes", "y"}, {"false", "f", "no", "n"})


@dataclass(frozen=True)
class Categorical(Discrete):
    """Each distinct value is a level."""

    name = "categorical"
    families = NUMBERS | {"enum", "time", "other"}

    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(columns[0], "level")]

    def aggregates(self, feature: Feature) -> list[Levels]:
        spell = partial(spell_level, feature.columns[0])
        return [Levels((feature.cell,), spell, self.missing_level)]

    def smooth(self, feature: Feature, smoother: Smoother) -> Sql:
        return _sql.with_spellings(super().smooth(feature, smoother))

    def most_held_values(self, columns: Sequence[Column], classes: int) -> float:
        return min(_MOST_HELD_LEVELS, _MOST_HELD_NUMBERS // classes)

    def score_terms(self, feature: Feature, table: LogProbabilities, scope: Scope) -> list[Term]:
        column, text = feature.columns[0], feature.cell
        if table.rows is None:
            return [Bag((_sql.spellings(text),), by_spelling=True)]
        return [Lookup(_level(column, text, table), *known_index(feature.casts[0], table))]

    def portable_terms(self, feature: Feature, table: LogProbabilities, row: Row) -> list[Numbered]:
        return [Numbered(*_portable_index(feature.casts[0], table, row))]


def portable_index(cast: Cast, row: Row, named: Iterable[str]) -> tuple[Sql, list[str | None]]:
    """As `known_index`. A column that is no feature of few levels has only those `named`."""
    if table := row.levels.get(cast.column.name):
        return _portable_index(cast, table, row)
    levels = sorted(set(named))
    as_they_are = cast.column.family in ("text", "enum")
    aliases = {} if as_they_are else {**dict(zip(levels, levels, strict=True)), "nan": None}
    return row.level(cast, levels, aliases), [*levels, None]


def _portable_index(cast: Cast, table: LogProbabilities, row: Row) -> tuple[Sql, list[str | None]]:
    """The commonest levels come first, and so are found soonest."""
    rows, column = table.rows or {}, cast.column
    levels = sorted(_levels(table), key=lambda level: -rows[level][0])
    aliases = _aliases(column, table) if column.name in row.levels else table.spellings
    return row.level(cast, levels, aliases), [*levels, None]


def spell_level(column: Column, key: Sql) -> Sql:
    """The text under which a level of this column is stored."""
    return _sql.spell(key, column.family in ("text", "enum"))


def known_level(cast: Cast, scope: Scope) -> Sql:
    """A cell as the column's own feature spells it. One that is no level there stays as it is."""
    column, table = cast.column, scope.levels.get(cast.column.name)
    level = _level(column, cast.ref, table) if table else spell_level(column, cast.ref)
    return scope.define("found", f"value_{column.name}", level)


def known_index(cast: Cast, table: LogProbabilities) -> tuple[Sql, list[str | None]]:
    """A cell's position among its column's levels and a gap, or one more; and those."""
    if cast not in table.indexes:
        table.indexes[cast] = _index(cast, table)
    return table.indexes[cast]


def _index(cast: Cast, table: LogProbabilities) -> tuple[Sql, list[str | None]]:
    column, text, levels = cast.column, cast.ref, _levels(table)
    positions = {level: number for number, level in enumerate([*levels, None], 1)}
    aliases = {alias: positions[level] for alias, level in _aliases(column, table).items()}
    plain = _plain(column, text, aliases, in_hex=True)
    index = _sql.index(text, position(text, levels), aliases, plain, len(positions))
    return index, list(positions)


def _level(column: Column, text: Sql, table: LogProbabilities) -> Sql:
    aliases = _aliases(column, table)
    return _sql.level(text, _levels(table), aliases, _plain(column, text, aliases))


def _plain(column: Column, text: Sql, aliases: Iterable[str], in_hex: bool = False) -> Sql:
    """The cell's plain spelling, by only those steps that could lead to one of the aliases."""
    numeric = any(alias.lstrip("-")[:1].isdigit() for alias in aliases)
    return _sql.plain(text, column.family == "text", numeric, in_hex)


def _levels(table: LogProbabilities) -> list[str]:
    return [level for level in table.rows or () if level is not None]


def _aliases(column: Column, table: LogProbabilities) -> dict[str, str | None]:
    """Levels by plain spelling. A spelling that two levels share stands for neither."""
    pairs: list[tuple[str, str | None]] = list(table.spellings.items())
    for words, digit in zip(_BOOLEAN_SPELLINGS, "10", strict=True):
        others = words | {digit} if column.family == "boolean" else words & {"true", "false"}
        pairs += [
            (other, level)
            for spelling, level in table.spellings.items()
            if spelling in words or (spelling == digit and column.family == "integer")
            for other in sorted(others - table.spellings.keys())
        ]
    if column.family == "float":
        pairs.append(("nan", None))
    uses = Counter(spelling for spelling, _ in pairs)
    return {spelling: level for spelling, level in pairs if uses[spelling] == 1}
