"""Levels: P(level | class) is the level's smoothed share of the class's rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from nbsql.data import Cast
from nbsql.kinds.base import NUMBERS, Feature, Kind, Smoother, Smoothing
from nbsql.kinds.levels import level_code, plain_spellings, spell_level
from nbsql.kinds.likelihood import Formula, dense_tables, lidstone, towards_prior
from nbsql.kinds.parts import Inline, Lookup, Part
from nbsql.kinds.tallies import Bag, Levels, Tally
from nbsql.kinds.vocabulary import Vocabulary
from nbsql.sql import Column, Template

_sql = Template("kinds/categorical")

# Beyond either, a column's levels are joined from a table rather than written into the SQL.
_MOST_INLINE_LEVELS = 5_000
_MOST_INLINE_CELLS = 200_000


@dataclass(frozen=True, kw_only=True)
class Discrete(Kind):
    """A kind under which each row has one value out of several."""

    missing_level: bool = False
    """Whether a missing value is evidence like any other, or adds nothing."""

    shrinkage: float | None = None
    """Instead of `alpha`: this many pseudo-rows per value, shared out by the classes' sizes."""

    def formula(self, options: Smoothing) -> Formula:
        if self.shrinkage is None:
            return lidstone(options)
        return towards_prior(self.shrinkage)


@dataclass(frozen=True)
class Categorical(Discrete):
    """Each distinct value is a level."""

    name = "categorical"
    families = NUMBERS | {"enum", "time", "other"}

    def readings(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(columns[0], "level")]

    def tallies(self, feature: Feature) -> list[Tally]:
        spell = partial(spell_level, feature.columns[0])
        return [Levels(feature.name, (feature.value,), spell, self.missing_level)]

    @classmethod
    def parts(
        cls, features: Sequence["Feature[Categorical]"], smoother: Smoother
    ) -> Iterator[Part]:
        most = min(_MOST_INLINE_LEVELS, _MOST_INLINE_CELLS // len(smoother.classes))
        names = [feature.name for feature in features]
        rows = smoother.session.rows(_sql.crowded(smoother.statistics.counts, names, most))
        crowded = {name for (name,) in rows}
        small = [feature for feature in features if feature.name not in crowded]
        tables = dense_tables(smoother, {f.name: f.kind.formula(smoother.options) for f in small})
        plain = plain_spellings(smoother.session, (v for table in tables.values() for v in table))
        nothing = [0.0] * len(smoother.classes)
        for feature in small:
            table = tables[feature.name]
            code = level_code(smoother, feature.columns[0], feature.value, list(table), plain)
            lookup = Lookup(code, [nothing, *table.values()])
            yield Inline(feature.name, feature.columns, [lookup])
        for feature in features:
            if feature.name in crowded:
                yield _many_levels(feature, smoother)


def _many_levels(feature: Feature[Categorical], smoother: Smoother) -> Part:
    """A row is a bag of two terms, its exact and its plain spelling, of which one can match."""
    counts = _sql.counts(smoother.statistics.counts, feature.name)
    vocabulary = replace(Vocabulary.of(smoother, counts), counts=_sql.by_spelling(counts))
    bag, formula = Bag((_sql.spellings(feature.value),)), feature.kind.formula(smoother.options)
    return vocabulary.part(feature.name, bag, formula, shown=_sql.unmarked())
