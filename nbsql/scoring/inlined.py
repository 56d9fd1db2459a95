"""The inlined rendering: the SQL holds the numbers, so it keeps the rows' order and streams.

Terms are written out for each class, or else multiplied as matrices, each of which gives a list
by class.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from nbsql.data import Variable
from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Amount, Measurement
from nbsql.kinds.terms import IMPOSSIBLE, ByClass, Formula, Gaussians, Lookup, Scope, Term
from nbsql.scoring.decision import own_log_priors
from nbsql.scoring.parabolas import Parabola, as_parabola
from nbsql.scoring.scorer import Terms
from nbsql.scoring.shapes import Shape
from nbsql.sql import Sql, Template, identifier, literal

_sql = Template("scoring/inlined")
_matrices = Template("scoring/matrices")
_gaussian = Template("kinds/gaussian")

Addend = Callable[[Any], Sql]
"""What a class gains, given its index from 1: a number, or in a lambda a name."""


def inline(shape: Shape, terms: Terms, scope: Scope, log_priors: Sql | None) -> list[Variable]:
    """A column of scores for each class, or one list of them all."""
    classes, inliner = shape.scorer.classes, _Inliner(shape, terms, scope)
    addends = list(inliner.addends(terms))
    if not inliner.writes_out:
        name = Sql("nb__class_index")
        priors = log_priors or _matrices.constants(own_log_priors(classes))
        scores = _matrices.scores(priors, [addend(name) for addend in addends], name)
        return [Variable("scores", scores)]
    columns = []
    for index, (label, prior) in enumerate(zip(classes.names, classes.priors, strict=True), 1):
        first = _sql.at(log_priors, index) if log_priors else _sql.log_prior(prior, IMPOSSIBLE)
        columns.append(
            Variable(f"score_{label}", _sql.total([first, *(a(index) for a in addends)]))
        )
    return columns


class _Inliner:
    def __init__(self, shape: Shape, terms: Terms, scope: Scope) -> None:
        self._shape, self._scope, self._classes = shape, scope, shape.scorer.classes
        self._tables: Any = shape.scorer.numbers
        self.writes_out = shape.writes_out(terms)
        self._is_plain = self.writes_out and shape.is_plain(terms)

    def addends(self, terms: Terms) -> Iterator[Addend]:
        """A plain sum is the textbook's. Otherwise the classes share what they can."""
        lookups, amounts, parabolas = [], [], []
        for feature, term in terms:
            table = self._tables.get(feature.name)
            if isinstance(term, Lookup) and (term.amount or not self._is_plain):
                lookups.append((feature, term))
            elif isinstance(term, Amount):
                amounts.append((term, _times(feature.weight, table.rows[term.value])))
            elif (
                isinstance(term, Measurement)
                and not self._is_plain
                and (parabola := as_parabola(feature, term, table))
            ):
                parabolas.append(parabola)
            else:
                yield partial(_weighted, feature.weight, self._plain(feature, term))
        if self.writes_out:
            yield from (self._looked_up(*each) for each in lookups)
        elif lookups:
            yield self._looked_up_together(lookups)
        if parabolas:
            yield self._constants(parabolas)
        if self.writes_out and self._shape.writes_products(len(amounts) + len(parabolas)):
            yield from (self._product(*each) for each in amounts)
            yield from map(self._parabola, parabolas)
        elif amounts or parabolas:
            yield self._dot_products(amounts, parabolas)

    def _plain(self, feature: Feature, term: Term) -> Addend:
        table, scope = self._tables.get(feature.name), self._scope
        if isinstance(term, Formula):
            return lambda index: term.score(literal(index))
        if isinstance(term, Lookup):
            value = _found(scope, f"value_{feature.name}", term.value)
            return lambda index: _sql.cases(value, table.rows, index - 1)
        assert isinstance(term, Measurement)
        x = (
            scope.define("found", f"clipped_{feature.name}", term.number)
            if term.clip
            else term.cell
        )
        if not self.writes_out:
            return partial(_matrices.log_density, x, table)
        rests = _rests_that_matter(table) or [0.0] * len(self._classes)
        curves = list(zip(table.means, table.variances, rests, strict=True))
        return lambda index: _gaussian.log_density(x, *curves[index - 1])

    def _looked_up(self, feature: Feature, term: Lookup) -> Addend:
        """One lookup fetches a value's weighted log-probabilities in all classes."""
        scope, name, fields = self._scope, feature.name, list(map(identifier, self._classes.names))
        table = scope.hold(
            "looked_up", f"table_{name}", _sql.table(self._rows(feature, term), fields)
        )
        row = scope.define("looked_up", f"log_p_{name}", _sql.at(table, scope.shortest(term.index)))
        scale = term.amount and scope.define("looked_up", f"amount_{name}", term.amount)
        return lambda index: _sql.field(row, fields[index - 1], scale)

    def _looked_up_together(self, lookups: Sequence[tuple[Feature, Lookup]]) -> Addend:
        """All the features' values share one matrix. Routes lead straight to their place in it."""
        scope, table = self._scope, list[ByClass]()
        routed = [(feature, term) for feature, term in lookups if term.route]
        others = [(feature, term) for feature, term in lookups if not term.route]
        for feature, term in routed:
            table += self._rows(feature, term)[: term.route and term.route.leaves + 1]
        indexes = []
        for feature, term in others:
            indexes.append((scope.shortest(term.index), len(table)))
            table += self._rows(feature, term)
        found = scope.define("looked_up", "indexes", _matrices.indexes(scope.leaves, indexes))
        scales = [term.amount for _, term in routed + others]
        vector = any(scales) and scope.define("looked_up", "scales", _matrices.scales(scales))
        matrix = (
            scope.hold("gathered", "log_ps", _matrices.by_class(table)) if scope.holds else table
        )
        return self._list("values", _matrices.looked_up(matrix, found, vector, len(lookups)))

    def _constants(self, parabolas: Sequence[Parabola]) -> Addend:
        """Most rows have no gap, and for them the parabolas' constants are summed already."""
        constants = [each.constant for each in parabolas]
        totals = [sum(each) for each in zip(*constants, strict=True)]
        cells = [each.x.cell for each in parabolas]
        numbers = None if self.writes_out else self._numbers(parabolas)
        matrix = self._scope.hold("looked_up", "constants", _matrices.by_class(constants))
        present = _matrices.where_present(matrix, cells, numbers)
        present = self._scope.define("looked_up", "with_gaps", present)
        return partial(_matrices.unless_gaps, present, totals)

    def _product(self, term: Amount, log_ps: ByClass) -> Addend:
        amount = self._amount(term)
        return lambda index: _sql.times(amount, log_ps[index - 1])

    def _parabola(self, curve: Parabola) -> Addend:
        x = self._centred(curve)
        return lambda index: _sql.parabola(x, curve.square[index - 1], curve.linear[index - 1])

    def _amount(self, term: Amount) -> Sql:
        return self._scope.define("routed", f"amount_{term.value}", _sql.or_zero(term.amount))

    def _centred(self, curve: Parabola) -> Sql:
        x = _sql.from_centre(curve.x.number, curve.centre)
        return self._scope.define("routed", f"centred_{curve.name}", x)

    def _dot_products(
        self, amounts: Sequence[tuple[Amount, ByClass]], parabolas: Sequence[Parabola]
    ) -> Addend:
        scope, linear = self._scope, [self._amount(term) for term, _ in amounts]
        if self.writes_out or not parabolas:
            vector = _matrices.factors(linear, list(map(self._centred, parabolas)))
        else:
            centred = _matrices.centred(self._numbers(parabolas), parabolas)
            vector = _matrices.listed_factors(linear, scope.define("routed", "centred", centred))
        vector = scope.define("looked_up", "factors", vector)
        rows = [row for _, row in amounts]
        rows += [each.linear for each in parabolas] + [each.square for each in parabolas]
        matrix = scope.hold("gathered", "weights", _matrices.by_class(rows))
        return self._list("products", _matrices.dot_products(matrix, vector))

    def _numbers(self, parabolas: Sequence[Parabola]) -> Sql:
        cells = _matrices.vector(each.x.cell for each in parabolas)
        return self._scope.define("found", "numbers", cells)

    def _list(self, label: str, by_class: Sql) -> Addend:
        return partial(_sql.at, self._scope.define("gathered", label, by_class))

    def _rows(self, feature: Feature, term: Lookup) -> list[ByClass]:
        """For each index, and for the one past the end."""
        known, nothing = self._tables[feature.name].rows, [0.0] * len(self._classes)
        return [*(_times(feature.weight, known.get(v, nothing)) for v in term.values), nothing]


def _weighted(weight: float, addend: Addend, index: Any) -> Sql:
    return _sql.weighted(weight, addend(index))


def _found(scope: Scope, label: str, value: Sql) -> Sql:
    """A value gets a column of its own as soon as all that it reads is there."""
    early = not any(each.ref in value for step in scope.steps.values() for each in step.values())
    return scope.define("found" if early else "looked_up", label, value)


def _rests_that_matter(table: Gaussians) -> ByClass | None:
    """Only a mean far from zero, such as a time's, has digits that a double leaves out."""
    pairs = zip(table.mean_rests, table.variances, strict=True)
    return table.mean_rests if any(rest * rest > 1e-26 * v for rest, v in pairs) else None


def _times(weight: float, row: ByClass) -> ByClass:
    return row if weight == 1 else [weight * each for each in row]
