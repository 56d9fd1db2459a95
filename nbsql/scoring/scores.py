"""From a scorer and some rows to their scores, by the two renderings together."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from nbsql.data import Variable
from nbsql.kinds.aggregates import Bag
from nbsql.kinds.terms import Formula, Scope
from nbsql.scoring.decision import DecisionSql, deciding_steps, given_log_priors
from nbsql.scoring.inlined import inline
from nbsql.scoring.inputs import Input
from nbsql.scoring.joined import contributions
from nbsql.scoring.scorer import Scorer, Terms
from nbsql.scoring.shapes import Purpose, Shape
from nbsql.scoring.steps import Chain, Step, as_ctes, steps_of
from nbsql.scoring.vocabulary import Sums, sum_terms
from nbsql.sql import Sql, Template
from nbsql.sql.fragments import working_name

_joined = Template("scoring/joined")
_inlined = Template("scoring/inlined")


@dataclass(frozen=True)
class Scoring:
    """The steps that end in `nb__scores`, their `nb__unnormalised` probabilities, the `nb__total`
    of those, and the class index of the `nb__choice`."""

    scorer: Scorer
    rows: Input
    decision: DecisionSql = field(default_factory=DecisionSql)
    purpose: Purpose = "running"

    extra: Sequence[Variable] = ()
    """Further columns to read."""

    _written: dict[object, list[Step]] = field(default_factory=dict, repr=False)
    """Shared with its copies for other decisions, since a large model is slow to write out."""

    @property
    def shape(self) -> Shape:
        return Shape(self.scorer, self.purpose, self.rows.size)

    def chain(self, outputs: Sequence[str] = ()) -> Chain:
        return as_ctes(self.rows, self.steps(), spread=self.shape.spreads_rows, outputs=outputs)

    def scope(self, by_column: bool = False) -> Scope:
        return Scope(
            self.scorer.levels,
            self.shape.walks,
            self.rows.is_ascii,
            by_column,
            not self.shape.is_correlated,
        )

    def read(self) -> Step:
        key = self.rows.relation, self.rows.record
        if key not in self._written:
            casts = [cast.of(*self.rows.cell(cast.column)) for cast in self.scorer.casts]
            self._written[key] = [Step("read", casts)]
        return Step("read", [*self._written[key][0].variables, *self.extra])

    def steps(self, scope: Scope | None = None) -> list[Step]:
        key = scope, self.purpose, self.rows.size, self.decision.priors
        if key not in self._written:
            self._written[key] = self._summing_steps(scope or self.scope())
        summing = self._written[key]
        deciding = deciding_steps(
            self.scorer.classes, summing[-1].variables, self.decision, self.shape.is_for_people
        )
        given = int(summing[0].label == "given")
        return [*summing[:given], self.read(), *summing[given:], *deciding]

    def _summing_steps(self, scope: Scope) -> list[Step]:
        """Each group of joined terms gives a list by class, which is then one inlined term."""
        shape, terms = self.shape, self.scorer.terms(scope)
        joined = [each for each in terms if shape.joins(*each)]
        together = [each for each in joined if not shape.sums_apart(each[1])]
        groups = [[each] for each in joined if shape.sums_apart(each[1])]
        groups += [together] if together else []
        labels = [f"_{number}" if groups[1:] else "" for number in range(1, len(groups) + 1)]

        own = [each for each in terms if not shape.joins(*each)]
        for group, label in zip(groups, labels, strict=True):
            feature = replace(group[0][0], weight=1.0) if group is together else group[0][0]
            sums = Variable(f"sum{label}", Sql()).ref
            own.append((feature, Formula(partial(_inlined.element, sums))))
        scores = self._inline(own, scope, "looked_up" if joined or shape.is_correlated else "given")

        steps = steps_of(scope, "found", "combined", "routed")
        if len(joined) > 1 and steps:  # Or each would work these steps out again.
            steps[-1] = replace(steps[-1], is_stored=not shape.is_correlated)
        rows = steps[-1].name if steps else working_name("read")
        found = {
            label: self._join(group, label, rows)
            for group, label in zip(groups, labels, strict=True)
        }
        return [
            *steps_of(scope, "given"),
            *steps,
            *_joining_steps(found, steps_of(scope, "looked_up")),
            *steps_of(scope, "gathered"),
            Step("scored", scores),
        ]

    def _inline(self, terms: Terms, scope: Scope, step: Any) -> list[Variable]:
        log_priors = given_log_priors(self.scorer.classes, self.decision)
        log_priors = log_priors and scope.define(step, "log_priors", log_priors)
        return inline(self.shape, terms, scope, log_priors)

    def _join(self, group: Terms, label: str, rows: Sql) -> Sums:
        (feature, term), scorer, shape = group[0], self.scorer, self.shape
        if isinstance(term, Bag) and shape.sums_apart(term):
            return sum_terms(shape, feature, term, rows, label)
        ctes = contributions(scorer, group, rows, shape)
        join = _joined.left_join(working_name("summed"))
        return Sums(_joined.sums(ctes), join, working_name("sums"))


def _joining_steps(found: dict[str, Sums], looked_up: list[Step]) -> list[Step]:
    if not found:
        return looked_up
    sums = list(found.values())
    unpacked = [each.unpacked for each in sums if each.unpacked]
    variables = [Variable(f"sum{label}", each.by_class) for label, each in found.items()]
    variables += [variable for step in looked_up for variable in step.variables]
    held = [constant for step in looked_up for constant in step.held]
    return [
        Step("joined", unpacked, [each.ctes for each in sums], [each.join for each in sums]),
        Step(
            "looked_up",
            variables,
            joins=[each.last_join for each in sums if each.last_join],
            held=held,
        ),
    ]
