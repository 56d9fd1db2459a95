"""Several columns counted as one, so that the model can see how they act together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from nbsql.data import Reading
from nbsql.kinds.base import Feature, Smoother
from nbsql.kinds.binned import Binned
from nbsql.kinds.categorical import Categorical, Discrete
from nbsql.kinds.levels import level_code, plain_spellings, spell_level
from nbsql.kinds.likelihood import Table, dense_tables
from nbsql.kinds.parts import Inline, Lookup, Part, Weights
from nbsql.kinds.tallies import Levels, Tally
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/joint")

Member = Binned | Categorical


@dataclass(frozen=True)
class Joint(Discrete):
    """Each combination of the columns' levels or bins is a level. `auto` chooses these.

    For each column: its bins' edges, or None for levels; and the part of a date to read, if any.
    """

    name = "joint"
    families = Categorical.families

    edges: Sequence[Sequence[float] | None] = ()
    calendar: Sequence[str | None] = ()

    def __post_init__(self) -> None:
        edges = [getattr(member, "edges", None) for member in self.members]
        self._set(edges=tuple(edges), calendar=tuple(self.calendar))

    @cached_property
    def members(self) -> list[Member]:
        return [
            Categorical() if edges is None else Binned(edges, part=part)
            for edges, part in zip(self.edges, self.calendar, strict=True)
        ]

    def readings(self, columns: Sequence[Column]) -> list[Reading]:
        pairs = zip(self.members, columns, strict=True)
        return [member.readings([column])[0] for member, column in pairs]

    def tallies(self, feature: Feature) -> list[Tally]:
        def spell(*keys: Sql) -> Sql:
            return _sql.spell(list(map(_spell_member, self.members, feature.columns, keys)))

        keys = [
            member.key(reading.ref) if isinstance(member, Binned) else reading.ref
            for member, reading in zip(self.members, feature.readings, strict=True)
        ]
        return [Levels(feature.name, tuple(keys), spell)]

    @classmethod
    def parts(cls, features: Sequence["Feature[Joint]"], smoother: Smoother) -> Iterator[Part]:
        tables = dense_tables(smoother, {f.name: f.kind.formula(smoother) for f in features})
        for feature in features:
            yield _inline(feature, tables[feature.name], smoother)


def _spell_member(member: Member, column: Column, key: Sql) -> Sql:
    return member.spell(column, key) if isinstance(member, Binned) else spell_level(column, key)


def _split(value: str) -> list[str | None]:
    """The inverse of `spell` in kinds/joint.sql."""
    special = {"?": None, "|?": "?"}
    return [special.get(part, part.replace("||", "|")) for part in value.split(" | ")]


def _inline(feature: Feature[Joint], table: Table, smoother: Smoother) -> Inline:
    cells = {tuple(_split(value or "")): tuple(row) for value, row in table.items()}
    digits, strides, offsets, size = [], [], [], 1
    for position, (member, reading) in enumerate(zip(feature.kind.members, feature.readings)):
        seen = {cell[position] for cell in cells}
        if isinstance(member, Binned):
            code, values = member.code(smoother, reading.column, reading.ref)
            digit = code if None in seen else _sql.unless(code, len(values))
            values = values if None in seen else values[:-1]
            first = 1
        else:
            values = [*sorted(seen - {None}), *(seen & {None})]
            plain = plain_spellings(smoother.session, values)
            digit = _sql.unless(level_code(smoother, reading.column, reading.ref, values, plain), 1)
            first = 2
        digits.append((digit, first, size))
        offsets.append({value: index * size for index, value in enumerate(values)})
        size *= len(values)
    rows: dict[Weights, int] = {(0.0,) * len(smoother.classes): 1}
    slots = [1] * size
    for cell, row in cells.items():
        slots[sum(map(dict.__getitem__, offsets, cell))] = rows.setdefault(row, len(rows) + 1)
    return Inline(feature.name, feature.columns, [Lookup(_sql.slot(slots, digits), list(rows))])
