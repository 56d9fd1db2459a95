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
        if parabolas:
            count = len(amounts) + len(parabolas)
            is_whole = self.shape.numbers_per_block(count) == count
            yield self.constants(parabolas, self._numbers(parabolas) if is_whole else None)
        yield self.dot_products(amounts, parabolas)

    def factors(self, amounts: Sequence[Sql], parabolas: Sequence[Parabola]) -> Sql:
        if not parabolas:
            return _sql.vector(amounts)
        centred = _sql.centred(self._numbers(parabolas), parabolas)
        return _sql.listed_factors(amounts, self.scope.define("routed", "centred", centred))

    def _numbers(self, parabolas: Sequence[Parabola]) -> Sql:
        return self.scope.define("found", "numbers", _sql.vector(each.x.cell for each in parabolas))

    def log_density(self, feature: Feature, x: Sql) -> Addend:
        return partial(_sql.log_density, x, self.tables[feature.name])
