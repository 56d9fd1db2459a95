"""The inlined rendering: the SQL holds the numbers, so it keeps the rows' order and streams."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from nbsql.data import Variable
from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Amount, Measurement
from nbsql.kinds.terms import IMPOSSIBLE, ByClass, Formula, Gaussians, Lookup, Scope, Term
from nbsql.scoring.decision import own_log_priors
from nbsql.scoring.scorer import Scorer, Terms
from nbsql.scoring.shapes import Shape
from nbsql.sql import Sql, Template, identifier, literal

_sql = Template("scoring/inlined")
_gaussian = Template("kinds/gaussian")

# Expanding (x - mean)^2 around the feature's centre lets the classes share x and x^2. That
# multiplies rounding errors by (spread of the feature / spread of the class)^2, up to this.
_MOST_MAGNIFICATION = 1e4


Curve = tuple[Sql, float, Gaussians]
"""A number, its feature's weight, and its Gaussians."""


def by_class(shape: Shape, terms: Terms, scope: Scope, log_priors: Sql | None) -> list[Variable]:
    """A column for each class, its sum written out term by term.

    A plain sum is the textbook's. Otherwise the classes share what they can: one lookup fetches a
    value's weighted log-probabilities in all of them, and a Gaussian is a parabola.
    """
    scorer, classes, is_plain = shape.scorer, shape.scorer.classes, shape.is_plain(terms)
    sums = [
        [_sql.element(log_priors, index) if log_priors else _sql.log_prior(prior, IMPOSSIBLE)]
        for index, prior in enumerate(classes.priors, 1)
    ]
    curves: dict[str, Curve] = {}
    addends: list[Iterable[Sql]] = []
    for feature, term in terms:
        table: Any = scorer.numbers.get(feature.name)
        if isinstance(term, Measurement) and not is_plain and _can_expand(table):
            curves[feature.name] = term.number, feature.weight, table
        elif isinstance(term, Lookup) and (term.amount or not is_plain):
            addends.append(_looked_up(scorer, feature, term, scope))
        else:
            plain = _in_each_class(scorer, feature, term, scope)
            addends.append([_sql.weighted(feature.weight, each) for each in plain])
    for by_index in (*addends, *_parabolas(curves, scope, shape)):
        for own, addend in zip(sums, by_index, strict=True):
            own.append(addend)
    pairs = zip(classes.names, sums, strict=True)
    return [Variable(f"score_{name}", _sql.total(addends)) for name, addends in pairs]


def _in_each_class(scorer: Scorer, feature: Feature, term: Term, scope: Scope) -> Iterator[Sql]:
    table: Any = scorer.numbers.get(feature.name)
    indexes = range(len(scorer.classes))
    if isinstance(term, Formula):
        return (term.score(literal(index + 1)) for index in indexes)
    if isinstance(term, Measurement):
        rests = _rests_that_matter(table) or [0.0] * len(indexes)
        curves = zip(table.means, table.variances, rests, strict=True)
        return (_gaussian.log_density(term.number, *curve) for curve in curves)
    if isinstance(term, Amount):
        amount = scope.define("looked_up", f"amount_{term.value}", _sql.or_zero(term.amount))
        return (_sql.times(amount, log_p) for log_p in table.rows[term.value])
    assert isinstance(term, Lookup)
    value = _found(scope, f"value_{feature.name}", term.value)
    return (_sql.cases(value, table.rows, index) for index in indexes)


def _looked_up(scorer: Scorer, feature: Feature, term: Lookup, scope: Scope) -> Iterator[Sql]:
    fields = list(map(identifier, scorer.classes.names))
    rows = [_times(feature.weight, row) for row in _rows(scorer, feature, term)]
    row = scope.define("looked_up", f"log_p_{feature.name}", _sql.row(rows, fields, term.index))
    scale = term.amount and scope.define("looked_up", f"amount_{feature.name}", term.amount)
    return (_sql.field(row, field, scale) for field in fields)


def _parabolas(curves: dict[str, Curve], scope: Scope, shape: Shape) -> Iterator[list[Sql]]:
    """Each class's constants for the numbers that are there, then each number's terms."""
    if not curves:
        return
    centres, constant, linear, square = _coefficients(list(curves.values()))
    present = scope.define("looked_up", "present", _sql.presences([x for x, *_ in curves.values()]))
    yield [_sql.constant(own, present) for own in _by_class(constant)]
    xs = [
        scope.define("looked_up", f"centred_{name}", _sql.from_centre(x, centre))
        for (name, (x, *_)), centre in zip(curves.items(), centres, strict=True)
    ]
    if shape.writes_products(len(xs)):
        for x, squares, linears in zip(xs, square, linear, strict=True):
            yield [_sql.parabola(x, a, b) for a, b in zip(squares, linears, strict=True)]
    else:
        powers = scope.define("gathered", "powers", _sql.powers(xs))
        yield [_sql.dot_one(own, powers) for own in _by_class([*linear, *square])]


def as_list(scorer: Scorer, terms: Terms, scope: Scope, log_priors: Sql | None) -> Variable:
    """All the scores as one list, by dot products with matrices: for many terms or classes."""
    lookups: list[tuple[Lookup, int]] = []
    table: list[ByClass] = []
    amounts: list[tuple[Sql, ByClass]] = []
    curves: list[Curve] = []
    others: list[Sql] = []
    index = Sql("nb__class_index")
    for feature, term in terms:
        numbers: Any = scorer.numbers.get(feature.name)
        if isinstance(term, Lookup):
            lookups.append((term, len(table)))
            table += (_times(feature.weight, row) for row in _rows(scorer, feature, term))
        elif isinstance(term, Amount):
            amounts.append((term.amount, _times(feature.weight, numbers.rows[term.value])))
        elif isinstance(term, Formula):
            others.append(_sql.weighted(feature.weight, term.score(index)))
        elif isinstance(term, Measurement) and _can_expand(numbers):
            curves.append((term.number, feature.weight, numbers))
        elif isinstance(term, Measurement):
            others.append(
                _sql.weighted(feature.weight, _sql.log_density(term.number, numbers, index))
            )
    if lookups:
        found = scope.define("looked_up", "indexes", _sql.indexes(lookups))
        scales = [term.amount or literal(1.0) for term, _ in lookups]
        scaled = any(term.amount for term, _ in lookups)
        vector = scope.define("looked_up", "scales", _sql.vector(scales)) if scaled else None
        others.append(_sql.looked_up(_by_class(table), found, vector, len(lookups), index))
    if amounts:
        vector = _sql.vector(_sql.or_zero(amount) for amount, _ in amounts)
        vector = scope.define("looked_up", "amounts", vector)
        others.append(_sql.dot(_by_class([row for _, row in amounts]), vector, index))
    if curves:
        others += _expanded(curves, scope, index)
    priors = own_log_priors(scorer.classes)
    return Variable("scores", _sql.scores(priors, log_priors, others, index))


def _coefficients(
    curves: Sequence[Curve],
) -> tuple[list[float], list[ByClass], list[ByClass], list[ByClass]]:
    """ln N(x; mean, variance) as a centre for x, and a weight on each of 1, x and x^2."""
    centres = [_centre(table) for _, _, table in curves]
    constant: list[ByClass] = []
    linear: list[ByClass] = []
    square: list[ByClass] = []
    for (_, weight, table), centre in zip(curves, centres, strict=True):
        pairs = list(zip(_offsets(table, centre), table.variances, strict=True))
        constant.append([-weight * (math.log(2 * math.pi * v) + d * d / v) / 2 for d, v in pairs])
        linear.append([weight * d / v for d, v in pairs])
        square.append([-weight / (2 * v) for _, v in pairs])
    return centres, constant, linear, square


def _expanded(curves: Sequence[Curve], scope: Scope, index: Sql) -> list[Sql]:
    centres, constant, linear, square = _coefficients(curves)
    numbers = scope.define("routed", "numbers", _sql.vector(x for x, _, _ in curves))
    present, centred, squared = (
        scope.define("looked_up", label, expression)
        for label, expression in (
            ("present", _sql.presences_in(numbers)),
            ("centred", _sql.centred(numbers, centres, 1)),
            ("squared", _sql.centred(numbers, centres, 2)),
        )
    )
    return [
        _sql.where_present(_by_class(constant), present, index),
        _sql.dot(_by_class(linear), centred, index),
        _sql.dot(_by_class(square), squared, index),
    ]


def _found(scope: Scope, label: str, value: Sql) -> Sql:
    """A value gets a column of its own as soon as all that it reads is there."""
    early = not any(each.ref in value for step in scope.steps.values() for each in step.values())
    return scope.define("found" if early else "looked_up", label, value)


def _rows(scorer: Scorer, feature: Feature, term: Lookup) -> list[ByClass]:
    """For each index, and for the one past the end."""
    known: Any = getattr(scorer.numbers[feature.name], "rows", None)
    nothing = [0.0] * len(scorer.classes)
    return [*(known.get(value, nothing) for value in term.values), nothing]


def _centre(table: Gaussians) -> float:
    return min(table.means) / 2 + max(table.means) / 2


def _offsets(table: Gaussians, centre: float) -> list[float]:
    return [mean - centre + rest for mean, rest in zip(table.means, table.mean_rests, strict=True)]


def _can_expand(table: Gaussians) -> bool:
    reach = max(offset * offset for offset in _offsets(table, _centre(table)))
    return reach <= _MOST_MAGNIFICATION * min(table.variances)


def _rests_that_matter(table: Gaussians) -> ByClass | None:
    """Only a mean far from zero, such as a time's, has digits that a double leaves out."""
    pairs = zip(table.mean_rests, table.variances, strict=True)
    return table.mean_rests if any(rest * rest > 1e-26 * v for rest, v in pairs) else None


def _times(weight: float, row: ByClass) -> ByClass:
    return row if weight == 1 else [weight * each for each in row]


def _by_class(rows: Sequence[ByClass]) -> list[ByClass]:
    return list(zip(*rows, strict=True))
