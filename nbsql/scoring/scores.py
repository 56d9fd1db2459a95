"""From a scorer and some rows to their scores, by the two renderings together."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from nbsql.data import Cast, Variable
from nbsql.kinds import Feature, casts_of, columns_of
from nbsql.kinds.aggregates import Bag
from nbsql.kinds.terms import Formula, Scope
from nbsql.scoring.decision import DecisionSql, deciding_steps, given_log_priors
from nbsql.scoring.inputs import Input
from nbsql.scoring.joined import contributions
from nbsql.scoring.matrices import Matrices
from nbsql.scoring.scorer import Scorer, Terms
from nbsql.scoring.shapes import Purpose, Shape
from nbsql.scoring.steps import Chain, Step, as_ctes, steps_of
from nbsql.scoring.vocabulary import Sums, sum_terms
from nbsql.scoring.written_out import WrittenOut
from nbsql.sql import Sql, Template
from nbsql.sql.fragments import total, working_name

_joined = Template("scoring/joined")
_lanes = Template("scoring/lanes")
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

    is_relative: bool = False

    @property
    def shape(self) -> Shape:
        return Shape(self.scorer, self.purpose, self.rows.size, self.is_relative, self.rows.groups)

    def chain(self, outputs: Sequence[str] = ()) -> Chain:
        if self.rows.can_be_split and (lanes := self.shape.lanes):
            return self._chain_in_lanes(lanes)
        return as_ctes(self.rows, self.steps(), spread=self.shape.spreads_rows, outputs=outputs)

    def scope(self, by_column: bool = False) -> Scope:
        shape, levels = self.shape, self.scorer.levels
        return Scope(levels, shape.walks, self.rows.is_ascii, by_column, not shape.is_correlated)

    def read(self, only: Sequence[Cast] = ()) -> Step:
        def casts() -> list[Variable]:
            return [cast.of(*self.rows.cell(cast.column)) for cast in only or self.scorer.casts]

        key = self.rows.relation, self.rows.record
        read = casts() if self.rows.source else self.scorer.remembered(key, casts)
        return Step("read", [*read, *self.extra])

    def steps(self, scope: Scope | None = None) -> list[Step]:
        key = self.shape.key, self.rows.is_ascii, self.decision.priors
        write = partial(self._summing_steps, scope or self.scope())
        summing = write() if scope else self.scorer.remembered(key, write)
        deciding = deciding_steps(
            self.scorer.classes, summing[-1].variables, self.decision, self.shape.is_for_people
        )
        given = int(summing[0].label == "given")
        return [*summing[:given], self.read(), *summing[given:], *deciding]

    def _chain_in_lanes(self, lanes: Sequence[Sequence[Feature]]) -> Chain:
        """Each lane sums its own features. The first has the priors too."""
        for column in self.scorer.columns:  # One that no lane needs must still be there.
            self.rows.given(column)
        rows, classes = self.rows, self.scorer.classes
        no_priors = replace(self.scorer, classes=replace(classes, priors=(1.0,) * len(classes)))
        rest = replace(self, scorer=no_priors, decision=DecisionSql())
        queries = [self._lane(lanes[0]), *map(rest._lane, lanes[1:])]
        scores = [
            Variable(f"score_{name}", total([_lanes.part(n + 1, index) for n in range(len(lanes))]))
            for index, name in enumerate(classes.names, 1)
        ]
        summed = Input(_lanes.summed(rows.relation, rows.position, queries, scores))
        deciding = deciding_steps(classes, scores, self.decision, is_plain=False)
        return as_ctes(summed, [Step("read", self.extra), *deciding] if self.extra else deciding)

    def _lane(self, own: Sequence[Feature]) -> Sql:
        # The others stay, with no weight, since a rule finds its levels among theirs.
        names = {feature.name for feature in own}
        features = [f if f.name in names else replace(f, weight=0) for f in self.scorer.features]
        lane = replace(self, scorer=replace(self.scorer, features=features), extra=())
        steps = [lane.read(casts_of(own)), *lane._summing_steps(lane.scope())]
        scores, count = [each.ref for each in steps[-1].variables], len(self.scorer.classes)
        if steps[-1].variables[0].label == "scores":
            scores = [_inlined.at(scores[0], index + 1) for index in range(count)]
        given = [self.rows.given(column).name for column in columns_of(own)]
        rows = Input(_lanes.own_columns(self.rows.relation, self.rows.position, given))
        return _lanes.lane(as_ctes(rows, steps, any_order=True), scores)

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
        if log_priors := given_log_priors(self.scorer.classes, self.decision):
            # Defined first, they would be stored with each row, or copied through each lambda.
            is_late = joined or shape.is_correlated
            log_priors = scope.define("looked_up" if is_late else "given", "log_priors", log_priors)
        inliner = WrittenOut if shape.writes_out(own) else Matrices
        scores = inliner(shape, scope).scores(own, log_priors)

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
    last_joins = [each.last_join for each in sums if each.last_join]
    return [
        Step("joined", unpacked, [each.ctes for each in sums], [each.join for each in sums]),
        Step("looked_up", variables, joins=last_joins, held=held),
    ]
