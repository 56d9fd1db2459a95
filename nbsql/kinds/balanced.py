"""The balanced text model: counts as if all classes were one size, and trusts loyal terms."""

from collections.abc import Iterator
from typing import NamedTuple

from nbsql.kinds.base import Feature, Smoother
from nbsql.kinds.likelihood import Cell
from nbsql.kinds.parts import Part
from nbsql.kinds.tallies import Bag
from nbsql.kinds.vocabulary import Vocabulary
from nbsql.sql import Sql, Template

_sql = Template("kinds/balanced")
_events = Template("kinds/events")


class Scale(NamedTuple):
    """The constants of the formulas in kinds/balanced.sql."""

    typical: float
    classes: int


def balanced_parts(
    feature: Feature, bag: Bag, typical: float, purity: float, smoother: Smoother
) -> Iterator[Part]:
    """What a bag of terms adds to a score."""
    scale = Scale(typical, len(smoother.classes))

    def mass(cell: Cell) -> Sql:
        return _sql.balanced(cell, scale)

    def entropy(cell: Cell) -> Sql:
        return _sql.entropy(mass(cell), scale)

    def weight(cell: Cell) -> Sql:
        return _sql.weight(_sql.lift(mass(cell), scale), _sql.loyalty(*cell.sums, scale), purity)

    vocabulary = Vocabulary.of(smoother, _events.counts(smoother.statistics.counts, feature.name))
    if vocabulary.size and scale.classes > 1:
        yield vocabulary.part(feature.name, bag, weight, (mass, entropy))
