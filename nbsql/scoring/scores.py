"""From a scorer and some rows to their scores: which rendering serves which feature."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from nbsql.data import Variable
from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Bag
from nbsql.kinds.terms import Formula, Lookup, Scope, Term
from nbsql.scoring import inlined
from nbsql.scoring.decision import DecisionSql, deciding_steps, given_log_priors
from nbsql.scoring.inputs import Input
from nbsql.scoring.joined import contributions
from nbsql.scoring.scorer import Scorer, Terms
from nbsql.scoring.steps import Chain, Step, as_ctes, steps_of
from nbsql.scoring.vocabulary import Sums, sum_terms
from nbsql.sources.source import MOST_ROWS_IN_ONE_GROUP
from nbsql.sql import Sql, Template
from nbsql.sql.fragments import working_name

_sql = Template("scoring/joined")
_inlined = Template("scoring/inlined")

Purpose = Literal["running", "reading", "reading tables", "one row of a macro"]

# Below these, planning a query costs more than running it.
FEW_ROWS = 20_000
_FEW_ROWS_FOR_RULES = 500
_FEW_SCORES_FOR_TERMS = 2_000

# A CASE reads best, but each branch costs every row a comparison.
_MOST_BRANCHES = {"reading": 2_000}
_MOST_BRANCHES_TO_RUN = 64

# Sums written out per class run fastest, until they take too long to plan.
_MOST_WRITTEN_CLASSES = 256
_MOST_WRITTEN_LOOKUPS = 3_000
_MOST_WRITTEN_NUMBERS = 150

_LEAST_CLASSES_TO_SPREAD = 16
_MUCH_WORK = 50_000_000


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

    def chain(self, outputs: Sequence[str] = ()) -> Chain:
        return as_ctes(self.rows, self.steps(), spread=self._is_heavy(), outputs=outputs)

    def scope(self, by_column: bool = False) -> Scope:
        return self.scorer.scope(self._at_most(_FEW_ROWS_FOR_RULES), by_column)

    def read(self) -> Step:
        casts = (cast.of(*self.rows.cell(cast.column)) for cast in self.scorer.casts)
        return Step("read", [*casts, *self.extra])

    def steps(self, scope: Scope | None = None) -> list[Step]:
        scope = scope or self.scope()
        terms = self.scorer.terms(scope)
        joined = [each for each in terms if self._is_joined(*each)]
        own = [each for each in terms if not self._is_joined(*each)]
        groups = self._groups(joined)
        labels = [f"_{number}" if groups[1:] else "" for number in range(1, len(groups) + 1)]
        sums = [Variable(f"sum{label}", Sql()) for label in labels]
        own += [
            self._joined_term(group, each.ref) for group, each in zip(groups, sums, strict=True)
        ]
        scores = self._inlined(own, scope)
        before = [self.read(), *steps_of(scope, "found", "combined", "routed")]
        found = [self._sums(*each, before[-1].name) for each in zip(groups, labels, strict=True)]
        return [
            *before,
            *_joining_steps(found, sums, steps_of(scope, "looked_up")),
            Step("scored", scores),
            *deciding_steps(self.scorer.classes, scores, self.decision),
        ]

    def _at_most(self, rows: float) -> bool:
        return self.purpose == "running" and self.rows.size is not None and self.rows.size <= rows

    def _is_joined(self, feature: Feature, term: Term) -> bool:
        if self.purpose == "reading tables":
            return not isinstance(term, Formula)
        return isinstance(term, Bag) or feature.name in self.scorer.large

    def _groups(self, joined: Terms) -> list[Terms]:
        """Over many rows each bag is summed by itself, which is several times faster."""
        bags = [[each] for each in joined if self._is_by_itself(each[1])]
        rest = [each for each in joined if not self._is_by_itself(each[1])]
        return [*bags, *([rest] if rest else [])]

    def _is_by_itself(self, term: Term) -> bool:
        few = self._at_most(_FEW_SCORES_FOR_TERMS / len(self.scorer.classes))
        return isinstance(term, Bag) and not few and self.purpose != "reading tables"

    def _joined_term(self, group: Terms, sums: Sql) -> tuple[Feature, Term]:
        feature, term = group[0]
        feature = feature if self._is_by_itself(term) else replace(feature, weight=1.0)
        return feature, Formula(lambda index: _inlined.element(sums, index))

    def _sums(self, group: Terms, label: str, rows: Sql) -> Sums:
        (feature, term), scorer = group[0], self.scorer
        held, correlated = self.purpose != "reading tables", self.purpose == "one row of a macro"
        if isinstance(term, Bag) and self._is_by_itself(term):
            return sum_terms(scorer, feature, term, rows, label, correlated)
        ctes = contributions(scorer, group, rows, _sql.every_class(scorer.classes), held=held, correlated=correlated)
        return Sums(_sql.sums(ctes), _sql.left_join(working_name("summed")), working_name("sums"))

    def _inlined(self, terms: Terms, scope: Scope) -> list[Variable]:
        classes = self.scorer.classes
        log_priors = given_log_priors(classes, self.decision)
        log_priors = log_priors and scope.define("looked_up", "log_priors", log_priors)
        lookups = [term for _, term in terms if isinstance(term, Lookup)]
        for_people = self.purpose.startswith("reading")
        written_out = (
            not self._at_most(FEW_ROWS)
            and len(classes) <= _MOST_WRITTEN_CLASSES
            and len(lookups) * len(classes) <= _MOST_WRITTEN_LOOKUPS
            and (len(terms) - len(lookups)) * len(classes)
            <= (_MOST_WRITTEN_LOOKUPS if for_people else _MOST_WRITTEN_NUMBERS)
        )
        if not written_out:
            return [inlined.as_list(self.scorer, terms, scope, log_priors)]
        branches = len(classes) * sum(len(lookup.values) for lookup in lookups)
        with_cases = branches <= _MOST_BRANCHES.get(self.purpose, _MOST_BRANCHES_TO_RUN)
        return inlined.by_class(self.scorer, terms, scope, log_priors, with_cases)

    def _is_heavy(self) -> bool:
        """Whether there is so much arithmetic per cell that using all threads pays for a sort."""
        size, classes = self.rows.size or 0, len(self.scorer.classes)
        work = 3 * classes * len(self.scorer.casts) * size
        is_heavy = classes >= _LEAST_CLASSES_TO_SPREAD and work >= _MUCH_WORK
        return is_heavy and size <= MOST_ROWS_IN_ONE_GROUP and self.purpose == "running"


def _joining_steps(
    found: Sequence[Sums], names: Sequence[Variable], looked_up: list[Step]
) -> list[Step]:
    if not found:
        return looked_up
    unpacked = [each.unpacked for each in found if each.unpacked]
    lists = [Variable(name.label, each.by_class) for name, each in zip(names, found, strict=True)]
    variables = [*lists, *(variable for step in looked_up for variable in step.variables)]
    return [
        Step("joined", unpacked, [each.ctes for each in found], [each.join for each in found]),
        Step("looked_up", variables, joins=[each.last_join for each in found if each.last_join]),
    ]
