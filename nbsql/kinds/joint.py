"""Several columns counted as one, so that the model can see how they act together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from nbsql.data import Cast
from nbsql.kinds.base import Feature, Smoother
from nbsql.kinds.binned import Binned
from nbsql.kinds.categorical import Categorical, Discrete
from nbsql.kinds.levels import UNKNOWN, level_code, plain_spellings, spell_level
from nbsql.kinds.likelihood import Cell, Table, dense_tables
from nbsql.kinds.parts import Inline, Joined, Lookup, Part, Weights
from nbsql.kinds.tallies import Bag, Levels, Tally
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/joint")

# Joints are written into the SQL, smallest first, up to this size. The rest share a table.
_MOST_INLINE_NUMBERS = 100_000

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

    def readings(self, columns: Sequence[Column]) -> list[Cast]:
        pairs = zip(self.members, columns, strict=True)
        return [member.readings([column])[0] for member, column in pairs]

    def tallies(self, feature: Feature) -> list[Tally]:
        return [_tally(feature)]

    @classmethod
    def parts(cls, features: Sequence["Feature[Joint]"], smoother: Smoother) -> Iterator[Part]:
        query = _sql.survey(smoother.statistics.counts, [feature.name for feature in features])
        surveyed = {name: (cells, seen) for name, cells, seen in smoother.session.rows(query)}
        spellings = (text for _, seen in surveyed.values() for texts in seen for text in texts)
        plain = plain_spellings(smoother.session, map(_unescape, spellings))
        grids = [_Grid.of(f, surveyed[f.name], plain, smoother) for f in features]
        grids.sort(key=lambda grid: grid.cost)
        totals = accumulate(grid.cost for grid in grids)
        fitting = sum(total <= _MOST_INLINE_NUMBERS for total in totals)
        small, large = grids[:fitting], grids[fitting:]
        formulas = {
            grid.feature.name: grid.feature.kind.formula(smoother.options) for grid in small
        }
        tables = dense_tables(smoother, formulas)
        yield from (_inline(grid, tables[grid.feature.name], smoother) for grid in small)
        if large:
            yield _shared_table(large, smoother)


@dataclass(frozen=True)
class _Grid:
    """Numbers a joint's cells from 1, with its members as the digits."""

    feature: Feature[Joint]
    number: Sql
    """A row's cell, or NULL if some member has a value that training never saw."""
    offsets: list[dict[str, int]]
    """What each member's stored text adds to the number."""
    size: int
    cost: int

    @classmethod
    def of(
        cls,
        feature: Feature[Joint],
        survey: tuple[int, list[list[str]]],
        plain: Mapping[str, str],
        smoother: Smoother,
    ) -> "_Grid":
        observed_cells, seen = survey
        digits, offsets, size, origin = [], [], 1, 1
        for member, reading, texts in zip(
            feature.kind.members, feature.readings, seen, strict=True
        ):
            digit, first, in_order = _digit(member, reading, texts, plain, smoother)
            digits.append((digit, size))
            offsets.append({text: index * size for index, text in enumerate(in_order)})
            origin -= first * size
            size *= len(in_order)
        cost = size + observed_cells * len(smoother.classes)
        return cls(feature, _sql.number(digits, origin), offsets, size, cost)


def _digit(
    member: Member, reading: Cast, seen: list[str], plain: Mapping[str, str], smoother: Smoother
) -> tuple[Sql, int, list[str]]:
    """A member's code (NULL if unknown), its first value, and the stored text of each value."""
    missing = ["?"] if "?" in seen else []
    if isinstance(member, Binned):
        code, values = member.code(smoother, reading.column, reading.ref)
        digit = code if missing else _sql.unless(code, len(values))
        return digit, 1, member.names(reading.column) + missing
    # In the order of the column's own feature, so that the two share their code.
    texts = sorted(set(seen) - {"?"}, key=lambda text: _unescape(text) or "") + missing
    code = level_code(smoother, reading.column, reading.ref, list(map(_unescape, texts)), plain)
    return _sql.unless(code, UNKNOWN), UNKNOWN + 1, texts


def split_cell(value: str) -> list[str | None]:
    """The members' levels and bins in a stored value."""
    return list(map(_unescape, value.split(" | ")))


def _unescape(text: str) -> str | None:
    """A member's level, from how `spell` in kinds/joint.sql stores it."""
    return {"?": None, "|?": "?"}.get(text, text.replace("||", "|"))


def _tally(feature: Feature[Joint]) -> Levels:
    members = list(zip(feature.kind.members, feature.readings, strict=True))

    def spell(*keys: Sql) -> Sql:
        return _sql.spell(
            [
                member.spell(reading.column, key)
                if isinstance(member, Binned)
                else spell_level(reading.column, key)
                for (member, reading), key in zip(members, keys, strict=True)
            ]
        )

    keys = [m.key(reading.ref) if isinstance(m, Binned) else reading.ref for m, reading in members]
    return Levels(feature.name, tuple(keys), spell)


def _inline(grid: _Grid, table: Table, smoother: Smoother) -> Inline:
    """Most cells are empty and many alike, so a cell holds only the index of its weights."""
    rows: dict[Weights, int] = {(0.0,) * len(smoother.classes): 1}
    slots = [1] * grid.size
    for value, weights in table.items():
        cell = sum(map(dict.__getitem__, grid.offsets, str(value).split(" | ")))
        slots[cell] = rows.setdefault(tuple(weights), len(rows) + 1)
    feature, tally = grid.feature, _tally(grid.feature)
    lookup = Lookup(_sql.slot(slots, grid.number), list(rows))
    return Inline(feature.name, feature.columns, [lookup], shown=tally.spell(*tally.keys))


def _shared_table(grids: Sequence[_Grid], smoother: Smoother) -> Joined:
    """A row is a bag of cells, one from each joint, numbered on from the joint before."""
    starts = [0, *accumulate(grid.size for grid in grids[:-1])]
    offsets = [
        (grid.feature.name, position, text, offset + (start + 1 if position == 1 else 0))
        for grid, start in zip(grids, starts, strict=True)
        for position, by_text in enumerate(grid.offsets, 1)
        for text, offset in by_text.items()
    ]
    formula = grids[0].feature.kind.formula(smoother.options)
    weights = [
        formula(Cell(n=_sql.count_at(place), n_class=_sql.total_at(place), share=share))
        for place, share in enumerate(smoother.classes.shares, 1)
    ]
    features = [grid.feature for grid in grids]
    counts, places = smoother.statistics.counts, smoother.classes.places
    query = _sql.shared_table(counts, places, features, list(zip(*offsets, strict=True)), weights)
    name = smoother.next_table_name()
    smoother.tables[name] = smoother.keep_table(name, query)
    return Joined(None, Bag((_sql.cells([grid.number for grid in grids], starts),)), name)
