"""From codes to the class scores, in whichever SQL shape is faster at this size."""

from collections.abc import Sequence
from typing import NamedTuple

from nbsql.data import Variable
from nbsql.kinds.parts import Inline, Joined, Lookup, Product, Weights
from nbsql.sql import Sql, Template, identifier, literal

_sql = Template("scoring/sums")

# Arithmetic written out per class runs fastest, but each term costs about 50 microseconds to plan.
_MOST_UNROLLED_PRODUCTS = 250
_MOST_UNROLLED_LOOKUPS = 3_000
_MOST_UNROLLED_CLASSES = 256


class Sums(NamedTuple):
    """Steps of a query, each a list of variables, and the list of scores over the last."""

    terms: list[Variable]
    by_class: list[Variable]
    """Each class's score as a column of its own, if the sums are unrolled."""
    scores: Sql


def sum_steps(
    log_priors: Weights,
    inlines: Sequence[Inline],
    joins: Sequence[Joined],
    relative: bool,
    compact: bool,
) -> Sums:
    """Add everything up for each class. A `compact` query plans faster and runs slower."""
    lookups = [lookup for part in inlines for lookup in part.lookups]
    products = [product for part in inlines for product in part.products]
    if relative:
        products = list(map(_relative_product, products))
    products = [product for product in products if any(product.weights)]
    bags = [Variable(join.table, Sql()).ref for join in joins]
    classes = len(log_priors)
    if (
        compact
        or classes > _MOST_UNROLLED_CLASSES
        or len(lookups) * classes > _MOST_UNROLLED_LOOKUPS
    ):
        return _looped(log_priors, lookups, products, bags)
    unrolled = _Unrolled(log_priors)
    for lookup in map(_relative_lookup, lookups) if relative else lookups:
        unrolled.add_lookup(lookup)
    unrolled.add_presences([product for product in products if product.presence_of])
    unrolled.add_products([product for product in products if not product.presence_of])
    return unrolled.with_bags(bags)


def _relative_lookup(lookup: Lookup) -> Lookup:
    """Less the first class's weights, which then cost nothing to add."""
    if any(abs(row[0]) > 1e3 for row in lookup.rows):
        return lookup
    return Lookup(lookup.index, [[x - row[0] for x in row] for row in lookup.rows], lookup.scale)


def _relative_product(product: Product) -> Product:
    first = product.weights[0]
    # Taking a huge weight, or one that is the first class's alone, would cost the others digits.
    if abs(first) > 1e100 or not all(product.weights):
        return product
    return Product(product.term, [each - first for each in product.weights], product.presence_of)


class _Unrolled:
    """A sum for each class, written out term by term."""

    def __init__(self, log_priors: Weights) -> None:
        self._terms: list[Variable] = []
        self._addends: list[list[Sql]] = [[literal(log_prior)] for log_prior in log_priors]

    def add_lookup(self, lookup: Lookup) -> None:
        columns = {i: each for i, each in enumerate(zip(*lookup.rows, strict=True)) if any(each)}
        if not columns:
            return
        fields = [identifier(f"c{index + 1}") for index in columns]
        row = self._define(
            _sql.row(list(zip(*columns.values(), strict=True)), fields, lookup.index)
        )
        scale = lookup.scale and self._define(lookup.scale)
        for index, name in zip(columns, fields, strict=True):
            self._addends[index].append(_sql.field(row, name, scale))

    def add_presences(self, products: Sequence[Product]) -> None:
        """Most rows have no gap, and for them these terms are one constant."""
        if not products:
            return
        present = self._define(_sql.presences_if_any_gap([each.presence_of for each in products]))
        for addends, weights in zip(self._addends, _by_class(products), strict=True):
            if any(weights):
                addends.append(_sql.weigh_presences(present, weights))

    def add_products(self, products: Sequence[Product]) -> None:
        if len(products) * len(self._addends) > _MOST_UNROLLED_PRODUCTS and products:
            vector = self._define(_sql.vector([product.term for product in products]))
            for addends, weights in zip(self._addends, _by_class(products), strict=True):
                if any(weights):
                    addends.append(_sql.dot(vector, weights))
            return
        for product in products:
            term = self._define(product.term)
            for addends, weight in zip(self._addends, product.weights, strict=True):
                if weight:
                    addends.append(_sql.times(weight, term))

    def with_bags(self, bags: Sequence[Sql]) -> Sums:
        by_class = [
            Variable(
                f"sum{place}", _sql.total([*addends, *(_sql.element(bag, place) for bag in bags)])
            )
            for place, addends in enumerate(self._addends, 1)
        ]
        return Sums(self._terms, by_class, _sql.vector([each.ref for each in by_class]))

    def _define(self, expression: Sql) -> Sql:
        self._terms.append(Variable(f"term{len(self._terms) + 1}", expression))
        return self._terms[-1].ref


def _looped(
    log_priors: Weights, lookups: Sequence[Lookup], products: Sequence[Product], bags: list[Sql]
) -> Sums:
    """One expression whatever the size: all lookups share a table, and all products a matrix."""
    rows: list[Weights] = []
    indexes = []
    for lookup in lookups:
        indexes.append((lookup.index, len(rows)))
        rows += lookup.rows
    found = Variable("indexes", _sql.indexes(indexes))
    scaled = any(lookup.scale for lookup in lookups)
    ones = _sql.ones(len(lookups))
    scales = Variable("scales", _sql.vector([each.scale or literal(1.0) for each in lookups]))
    vector = Variable("vector", _sql.vector([product.term for product in products]))
    table, matrix = list(zip(*rows, strict=True)), _by_class(products)
    scores = _sql.looped(
        log_priors, table, found.ref, scales.ref if scaled else ones, matrix, vector.ref, bags
    )
    used = {found: bool(lookups), scales: scaled, vector: bool(products)}
    return Sums([variable for variable in used if used[variable]], [], scores)


def _by_class(products: Sequence[Product]) -> list[Weights]:
    return list(zip(*(product.weights for product in products), strict=True))
