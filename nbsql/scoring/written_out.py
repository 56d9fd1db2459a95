"""Inlined, with a column for each class: the quickest to run on many rows, and the one to read."""

from collections.abc import Iterator, Sequence
from functools import partial

from nbsql.data import Variable
from nbsql.kinds import Feature
from nbsql.kinds.terms import IMPOSSIBLE, Lookup
from nbsql.scoring.inlined import Addend, Amounts, Inliner, Lookups, weighted
from nbsql.scoring.parabolas import Parabola
from nbsql.scoring.scorer import Terms
from nbsql.sql import Sql, Template, identifier
from nbsql.sql.fragments import matrix

_sql = Template("scoring/inlined")
_matrices = Template("scoring/matrices")
_gaussian = Template("kinds/gaussian")

# A lead over anything smaller would lose digits.
_LEAST_LOG_P = -1e3


class WrittenOut(Inliner):
    """A plain sum is the textbook's. Otherwise the classes share what they can."""

    def scores(self, terms: Terms, log_priors: Sql | None) -> list[Variable]:
        self._is_plain = self.shape.is_plain(terms)
        groups = [[each] for each in terms] if self._is_plain else [terms]  # In the columns' order.
        addends = [each for group in groups for each in self.addends(group, not self._is_plain)]
        columns = []
        for index, name in enumerate(self.classes.names, 1):
            own_prior = _sql.log_prior(self.classes.priors[index - 1], IMPOSSIBLE)
            prior = _sql.at(log_priors, index) if log_priors else own_prior
            total = _sql.total([prior, *(addend(index) for addend in addends)])
            columns.append(Variable(f"score_{name}", total))
        return columns

    def lookups(self, lookups: Lookups) -> Iterator[Addend]:
        for feature, term in lookups:
            is_plain = self._is_plain and not term.amount
            yield (self._cases if is_plain else self._shared_lookup)(feature, term)

    def products(self, amounts: Amounts, parabolas: Sequence[Parabola]) -> Iterator[Addend]:
        if parabolas:
            yield self.constants(parabolas)
        if self.shape.writes_products(len(amounts) + len(parabolas)):
            yield from (partial(_sql.times, *each) for each in amounts)
            yield from (partial(_sql.parabola, self._centred(each), each) for each in parabolas)
        else:
            yield self.dot_products(amounts, parabolas)

    def factors(self, amounts: Sequence[Sql], parabolas: Sequence[Parabola]) -> Sql:
        centred = list(map(self._centred, parabolas))
        return _matrices.vector([*amounts, *centred, *map(_sql.square, centred)])

    def log_density(self, feature: Feature, x: Sql) -> Addend:
        table = self.tables[feature.name]
        pairs = list(zip(table.variances, table.mean_rests, strict=True))
        # Only a mean far from zero, such as a time's, has digits that a double leaves out.
        has_rests = any(rest * rest > 1e-26 * variance for variance, rest in pairs)
        curves = [(m, v, rest * has_rests) for m, (v, rest) in zip(table.means, pairs, strict=True)]
        return lambda index: _gaussian.log_density(x, *curves[index - 1])

    def _centred(self, parabola: Parabola) -> Sql:
        centred = _sql.from_centre(parabola.x.number, parabola.centre)
        return self.scope.define("routed", f"centred_{parabola.name}", centred)

    def _cases(self, feature: Feature, term: Lookup) -> Addend:
        """A value gets a column of its own as soon as all that it reads is there."""
        defined = (each for step in self.scope.steps.values() for each in step.values())
        is_late = any(each.ref in term.value for each in defined)
        label = f"value_{feature.name}"
        value = self.scope.define("looked_up" if is_late else "found", label, term.value)
        return weighted(feature.weight, partial(_sql.cases, value, self.tables[feature.name].rows))

    def _shared_lookup(self, feature: Feature, term: Lookup) -> Addend:
        """It fetches a value's log-probabilities in all classes, or their leads over the first."""
        scope, name, fields = self.scope, feature.name, list(map(identifier, self.classes.names))
        rows = self.rows(feature, term)
        is_bounded = self.shape.is_relative and min(row[0] for row in rows) > _LEAST_LOG_P
        if skipped := int(is_bounded and len(fields) > 1):
            rows = [[log_p - row[0] for log_p in row[1:]] for row in rows]
        table = scope.hold("looked_up", f"table_{name}", matrix(rows, fields[skipped:]))
        row = scope.define("looked_up", f"log_p_{name}", _sql.at(table, scope.shortest(term.index)))
        scale = term.amount and scope.define("looked_up", f"amount_{name}", term.amount)
        return partial(_sql.field, row, [None] * skipped + fields[skipped:], scale)
