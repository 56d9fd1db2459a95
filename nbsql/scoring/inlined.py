"""The inlined rendering: the SQL holds the numbers, so it keeps the rows' order and streams."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from nbsql.data import Variable
from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Amount, Measurement
from nbsql.kinds.terms import ByClass, Formula, Lookup, Scope
from nbsql.scoring.parabolas import Parabola, as_parabola
from nbsql.scoring.scorer import Terms
from nbsql.scoring.shapes import Shape
from nbsql.sql import Sql, Template
from nbsql.sql.fragments import batches

_sql = Template("scoring/inlined")
_matrices = Template("scoring/matrices")

Addend = Callable[[Any], Sql]
"""What a class gains, given its index from 1: a number, or in a lambda a name."""

Lookups = Sequence[tuple[Feature, Lookup]]
Amounts = Sequence[tuple[Sql, ByClass]]


class Inliner(ABC):
    """What its two shapes share: `WrittenOut` for each class, and `Matrices`."""

    def __init__(self, shape: Shape, scope: Scope) -> None:
        self.shape, self.scope, self.classes = shape, scope, shape.scorer.classes
        self.tables: Any = shape.scorer.numbers

    @abstractmethod
    def scores(self, terms: Terms, log_priors: Sql | None) -> list[Variable]:
        """A column of scores for each class, or one list of them all."""

    @abstractmethod
    def lookups(self, lookups: Lookups) -> Iterable[Addend]: ...

    @abstractmethod
    def products(self, amounts: Amounts, parabolas: Sequence[Parabola]) -> Iterable[Addend]: ...

    @abstractmethod
    def factors(self, amounts: Sequence[Sql], parabolas: Sequence[Parabola]) -> Sql:
        """One block's list for `dot_products`."""

    @abstractmethod
    def log_density(self, feature: Feature, x: Sql) -> Addend: ...

    def addends(self, terms: Terms, as_parabolas: bool = True) -> Iterator[Addend]:
        lookups, amounts, parabolas = [], [], []
        for feature, term in terms:
            name, weight = feature.name, feature.weight
            if isinstance(term, Lookup):
                lookups.append((feature, term))
            elif isinstance(term, Amount):
                amount = self.scope.define(
                    "found", f"amount_{term.value}", _sql.or_zero(term.amount)
                )
                amounts.append((amount, _times(weight, self.tables[name].rows[term.value])))
            elif isinstance(term, Formula):
                yield weighted(weight, term.score)
            elif isinstance(term, Measurement):
                if as_parabolas and (parabola := as_parabola(feature, term, self.tables[name])):
                    # Without bounds, a lead could hide that no class explains a huge number.
                    is_bounded = self.shape.is_relative and term.clip
                    parabolas.append(parabola.leads() if is_bounded else parabola)
                    continue
                x = (
                    self.scope.define("found", f"clipped_{name}", term.number)
                    if term.clip
                    else None
                )
                yield weighted(weight, self.log_density(feature, x or term.cell))
        yield from self.lookups(lookups) if lookups else ()
        yield from self.products(amounts, parabolas) if amounts or parabolas else ()

    def rows(self, feature: Feature, term: Lookup) -> list[ByClass]:
        """Weighted log-probabilities for each index, and for the one past the end."""
        known, nothing = self.tables[feature.name].rows, [0.0] * len(self.classes)
        return [*(_times(feature.weight, known.get(v, nothing)) for v in term.values), nothing]

    def constants(self, parabolas: Sequence[Parabola], numbers: Sql | None = None) -> Addend:
        """Most rows have no gap, and for them the parabolas' constants are summed already."""
        constants = [each.constant for each in parabolas]
        matrix = self.scope.hold("looked_up", "constants", _matrices.by_class(constants))
        totals = [sum(each) for each in zip(*constants, strict=True)]
        summed = _matrices.constants(matrix, totals, [each.x.cell for each in parabolas], numbers)
        return partial(_sql.at, self.scope.define("looked_up", "constant", summed))

    def dot_products(self, amounts: Amounts, parabolas: Sequence[Parabola]) -> Addend:
        """With the amounts, the centred numbers, and the squares of those."""
        size = self.shape.numbers_per_block(len(amounts) + len(parabolas))
        blocks: list[tuple[Amounts, Sequence[Parabola]]] = [(amounts, parabolas)]
        if size < len(amounts) + len(parabolas):
            blocks = [(each, ()) for each in batches(amounts, size)]
            blocks += [((), each) for each in batches(parabolas, size)]
        vectors, weights = [], []
        for own_amounts, own in blocks:
            factors = self.factors([amount for amount, _ in own_amounts], own)
            vectors.append(self.scope.define("looked_up", "factors", factors))
            rows = [row for _, row in own_amounts]
            weights.append(rows + [each.linear for each in own] + [each.square for each in own])
        matrix = self.scope.hold("gathered", "weights", _matrices.by_class_and_block(weights))
        return self.listed("products", _matrices.dot_products(matrix, vectors))

    def listed(self, label: str, by_class: Sql) -> Addend:
        return partial(_sql.at, self.scope.define("gathered", label, by_class))


def weighted(weight: float, addend: Addend) -> Addend:
    return lambda index: _sql.weighted(weight, addend(index))


def _times(weight: float, row: ByClass) -> ByClass:
    return row if weight == 1 else [weight * each for each in row]
