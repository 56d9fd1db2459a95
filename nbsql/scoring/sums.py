"""From codes to the list of class scores, in whichever SQL shape is faster at this size."""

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
    """Two steps of a query: the terms, and the list of scores made from them."""

    terms: list[Variable]
    scores: Sql


def joined_sums(join: Joined) -> Variable:
    """The column in which the pipeline delivers a joined part's scores, as a list."""
    return Variable(join.table, Sql())


def sum_steps(
    intercepts: Weights, inlines: Sequence[Inline], joins: Sequence[Joined], relative: bool
) -> Sums:
    """Add everything up for each class."""
    lookups = [lookup for part in inlines for lookup in part.lookups]
    products = [product for part in inlines for product in part.products]
    if relative:
        lookups, products = (
            list(map(_relative_lookup, lookups)),
            list(map(_relative_product, products)),
        )
    products = [product for product in products if any(product.weights)]
    classes = len(intercepts)
    bags = [joined_sums(join).ref for join in joins]
    if classes > _MOST_UNROLLED_CLASSES or len(lookups) * classes > _MOST_UNROLLED_LOOKUPS:
        return _looped(intercepts, lookups, products, bags)
    return _unrolled(intercepts, lookups, products, bags)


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
    return Product(product.term, [weight - first for weight in product.weights])


def _unrolled(
    intercepts: Weights, lookups: Sequence[Lookup], products: Sequence[Product], bags: list[Sql]
) -> Sums:
    terms: list[Variable] = []
    addends: list[list[Sql]] = [[literal(intercept)] for intercept in intercepts]

    def define(expression: Sql) -> Sql:
        terms.append(Variable(f"term{len(terms) + 1}", expression))
        return terms[-1].ref

    for lookup in lookups:
        columns = {
            i: column for i, column in enumerate(zip(*lookup.rows, strict=True)) if any(column)
        }
        if columns:
            fields = [identifier(f"c{index + 1}") for index in columns]
            row = define(_sql.row(list(zip(*columns.values(), strict=True)), fields, lookup.index))
            scale = lookup.scale and define(lookup.scale)
            for index, name in zip(columns, fields, strict=True):
                addends[index].append(_sql.field(row, name, scale))
    if len(products) * len(intercepts) <= _MOST_UNROLLED_PRODUCTS:
        for product in products:
            term = define(product.term)
            for addend, weight in zip(addends, product.weights, strict=True):
                if weight:
                    addend.append(_sql.times(weight, term))
    else:
        vector = define(_sql.vector([product.term for product in products]))
        for addend, weights in zip(addends, _by_class(products), strict=True):
            if any(weights):
                addend.append(_sql.dot(vector, weights))
    for bag in bags:
        for place, addend in enumerate(addends, 1):
            addend.append(_sql.element(bag, place))
    return Sums(terms, _sql.unrolled(addends))


def _looped(
    intercepts: Weights, lookups: Sequence[Lookup], products: Sequence[Product], bags: list[Sql]
) -> Sums:
    """One expression whatever the size: all lookups share a table, and all products a matrix."""
    rows: list[Weights] = []
    indexes = []
    for lookup in lookups:
        indexes.append((lookup.index, len(rows)))
        rows += lookup.rows
    found = Variable("indexes", _sql.indexes(indexes))
    scales = Variable("scales", _sql.vector([lookup.scale or literal(1.0) for lookup in lookups]))
    vector = Variable("vector", _sql.vector([product.term for product in products]))
    table = list(zip(*rows, strict=True))
    scores = _sql.looped(
        intercepts, table, found.ref, scales.ref, _by_class(products), vector.ref, bags
    )
    return Sums([found, scales, vector], scores)


def _by_class(products: Sequence[Product]) -> list[Weights]:
    return list(zip(*(product.weights for product in products), strict=True))
