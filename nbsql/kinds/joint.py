"""Several columns counted as one, as `auto` did in the models of format 1."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from nbsql.data import Cast
from nbsql.kinds.aggregates import Levels
from nbsql.kinds.base import Feature
from nbsql.kinds.binned import Binned
from nbsql.kinds.categorical import Categorical, known_level, portable_index
from nbsql.kinds.discrete import Discrete, position
from nbsql.kinds.portable import Numbered, Row
from nbsql.kinds.terms import LogProbabilities, Lookup, Scope
from nbsql.sql import Column, Sql, Template, literal

_sql = Template("kinds/joint")
_discrete = Template("kinds/discrete")

_MOST_HELD_CELLS = 500


@dataclass(frozen=True)
class Joint(Discrete):
    """Each combination of the columns' levels or bins is a level.

    For each column: its bins' edges, or None for levels; and the part of a date to read, if any.
    """

    name = "joint"
    families = Categorical.families
    is_interaction = True

    edges: Sequence[Sequence[float] | None] = ()
    calendar: Sequence[str | None] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        edges = [getattr(member, "edges", None) for member in self._members]
        self._set(edges=tuple(edges), calendar=tuple(self.calendar))

    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        return [member.casts[0] for member in self._features(columns)]

    def aggregates(self, feature: Feature) -> list[Levels]:
        members = [each.kind.aggregates(each)[0] for each in self._features(feature.columns)]

        def spell(*keys: Sql) -> Sql:
            return _sql.spell([each.spell(key) for each, key in zip(members, keys, strict=True)])

        return [Levels(tuple(member.keys[0] for member in members), spell)]

    def most_held_values(self, columns: Sequence[Column], classes: int) -> float:
        return _MOST_HELD_CELLS

    def score_terms(self, feature: Feature, table: LogProbabilities, scope: Scope) -> list[Lookup]:
        members = [
            scope.define("found", f"value_{cast.column.name}", member.name_of(cast))
            if isinstance(member, Binned)
            else known_level(cast, scope)
            for member, cast in zip(self._members, feature.casts, strict=True)
        ]
        cell = scope.define("combined", f"cell_{feature.name}", _sql.spell(members))
        cells = [str(value) for value in table.rows or ()]
        lookup = Lookup(cell, _discrete.or_else(position(cell, cells), len(cells) + 1), cells)
        if not scope.by_column:
            return [lookup]
        share = literal(1 / len(members))
        return [replace(lookup, amount=share, column=number) for number in range(len(members))]

    def portable_terms(self, feature: Feature, table: LogProbabilities, row: Row) -> list[Numbered]:
        """A cell goes by its members' indexes."""
        cells = {str(value): _unspelt(str(value)) for value in table.rows or ()}
        indexes, places = [], []
        for number, member in enumerate(self._features(feature.columns)):
            if isinstance(member.kind, Binned):
                [(index, values, _)] = member.kind.portable_terms(member, table, row)
            else:
                named = (level for each in cells.values() if (level := each[number]) is not None)
                index, values = portable_index(member.casts[0], row, named)
            indexes.append(index)
            places.append({value: str(place) for place, value in enumerate(values, 1)})
        keys = {
            " ".join(own.get(value, "?") for own, value in zip(places, each, strict=True)): cell
            for cell, each in cells.items()
        }
        key = row.define("combined", f"cell_{feature.name}", _sql.key(indexes))
        return [Numbered(row.position(feature.name, key, list(keys)), list(keys.values()))]

    def without_evidence_from(self, feature: Feature, absent: Collection[str]) -> Feature:
        lacking = any(column.name in absent for column in feature.columns)
        return replace(feature, weight=0.0) if lacking else feature

    @cached_property
    def _members(self) -> list[Binned | Categorical]:
        return [
            Categorical() if edges is None else Binned(edges, part=part)
            for edges, part in zip(self.edges, self.calendar, strict=True)
        ]

    def _features(self, columns: Sequence[Column]) -> list[Feature]:
        pairs = zip(columns, self._members, strict=True)
        return [Feature(column.name, (column,), member) for column, member in pairs]


def _unspelt(cell: str) -> list[str | None]:
    """The inverse of the macro `spell`."""
    special = {"?": None, "|?": "?"}
    return [special.get(each, each.replace("||", "|")) for each in cell.split(" | ")]
