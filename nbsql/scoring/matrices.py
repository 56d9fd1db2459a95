"""Inlined, with one list of all the scores: the quickest to plan, whatever the model's size."""

from collections.abc import Iterator, Sequence
from functools import partial

from nbsql.data import Variable
from nbsql.kinds import Feature
from nbsql.kinds.terms import ByClass
from nbsql.scoring.decision import own_log_priors
from nbsql.scoring.inlined import Addend, Amounts, Inliner, Lookups
from nbsql.scoring.parabolas import Parabola
from nbsql.scoring.scorer import Terms
from nbsql.sql import Sql, Template
from nbsql.sql.fragments import doubles

_sql = Template("scoring/matrices")

_CLASS_INDEX = Sql("nb__class_index")


class Matrices(Inliner):
    def scores(self, terms: Terms, log_priors: Sql | None) -> list[Variable]:
        addends = [addend(_CLASS_INDEX) for addend in self.addends(terms)]
        priors = log_priors or doubles(own_log_priors(self.classes))
        return [Variable("scores", _sql.scores(priors, addends, _CLASS_INDEX))]

    def lookups(self, lookups: Lookups) -> Iterator[Addend]:
        """All the features' values share one matrix. Routes lead straight to their place in it."""
        scope, table, indexes = self.scope, list[ByClass](), []
        ordered = sorted(lookups, key=lambda each: not each[1].route)
        for feature, term in ordered:
            rows = self.rows(feature, term)
            if term.route:
                table += rows[: term.route.leaves + 1]
            else:
                indexes.append((scope.shortest(term.index), len(table)))
                table += rows
        found = scope.define("looked_up", "indexes", _sql.indexes(scope.leaves, indexes))
        amounts = [term.amount for _, term in ordered]
        scales = any(amounts) and scope.define("looked_up", "scales", _sql.scales(amounts))
        matrix = scope.hold("gathered", "log_ps", _sql.by_class(table)) if scope.holds else table
        yield self.listed("values", _sql.looked_up(matrix, found, scales, len(lookups)))

    def products(self, amounts: Amounts, parabolas: Sequence[Parabola]) -> Iterator[Addend]:
        linear = [amount for amount, _ in amounts]
        factors = _sql.vector(linear)
        if parabolas:
            numbers = _sql.vector(each.x.cell for each in parabolas)
            numbers = self.scope.define("found", "numbers", numbers)
            centred = self.scope.define("routed", "centred", _sql.centred(numbers, parabolas))
            factors = _sql.listed_factors(linear, centred)
            yield self.constants(parabolas, numbers)
        yield self.dot_products(factors, amounts, parabolas)

    def log_density(self, feature: Feature, x: Sql) -> Addend:
        return partial(_sql.log_density, x, self.tables[feature.name])
