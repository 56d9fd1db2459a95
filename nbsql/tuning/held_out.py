"""What each candidate would add to the scores of rows that it has not counted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nbsql.counting import measure_idf
from nbsql.counting.folds import Folds
from nbsql.kinds import Feature, casts_of
from nbsql.kinds.aggregates import Levels
from nbsql.kinds.balanced import Scale
from nbsql.kinds.likelihood import Cell
from nbsql.planning import Plan
from nbsql.scoring import Input, build_scorer
from nbsql.scoring.explanation import lines_ctes
from nbsql.scoring.pipeline import chain
from nbsql.sql import Sql, Template, identifier, literal
from nbsql.tuning.candidates import Candidate, Role
from nbsql.tuning.sample import Sample

_sql = Template("tuning/held_out")
_lines = Template("tuning/held_out_given")
_text = Template("tuning/held_out_text")
_explanation = Template("scoring/explanation")

_FOLDS_FOR_GIVEN = 5

Numbered = Sequence[tuple[int, Feature]]


class HeldOut:
    """Makes tables of (candidate, contributions), the latter a list by row and then by place.

    The first `rows` of the sample are scored. Each is left out of the counts by subtraction.
    """

    def __init__(self, sample: Sample, plan: Plan, rows: int) -> None:
        self.sample, self.plan, self.rows = sample, plan, rows
        self._keys: dict[Sql, Sql] = {}
        self._keyed = Sql()

    def contributions(self, candidates: Sequence[Candidate], first: int = 0) -> Sql:
        """For candidates numbered from `first`."""
        queries = [
            *self._counted(candidates, first, None),
            *self._texts(_having(candidates, first, Role.TERMS)),
            *self._given(_having(candidates, first, Role.GIVEN)),
        ]
        return self._gather(queries)

    def without_fold(self, candidates: Sequence[Candidate], fold: int, others: Sql) -> Sql:
        """The same with a whole fold uncounted. Texts and given kinds are taken from `others`."""
        recounted = self._gather(list(self._counted(candidates, 0, fold)))
        return _sql.preferring(recounted, others)

    def keyed(self, features: Sequence[Feature]) -> tuple[Sql, list[list[Sql]]]:
        """A table of the sample's levels and bins, and each feature's columns in it."""
        keys = [_levels(feature).keys for feature in features]
        if fresh := [key for each in keys for key in each if key not in self._keys]:
            names = {
                key: identifier(f"key{n}")
                for n, key in enumerate(dict.fromkeys(fresh), len(self._keys))
            }
            examples = self.sample.examples
            variables = examples.variables(casts_of(features))
            query = _sql.keyed(examples.relation, variables, names, self._keyed)
            self._keyed = self.sample.session.scratch("keyed", query)
            self._keys |= names
        return self._keyed, [[self._keys[key] for key in each] for each in keys]

    def _gather(self, queries: list[Sql]) -> Sql:
        return self.sample.session.scratch(
            "held_out", _sql.gather(queries, len(self.sample.classes))
        )

    def _counted(
        self, candidates: Sequence[Candidate], first: int, fold: int | None
    ) -> Iterator[Sql]:
        sample = self.sample
        if discrete := _having(candidates, first, Role.COLUMN, Role.JOINT):
            numbers, features = zip(*discrete, strict=True)
            formula = features[0].kind.formula(self.plan.smoothing)(Cell())
            yield _sql.levels(
                *self.keyed(features), numbers, formula, len(sample.classes), self.rows, fold
            )
        if trends := _having(candidates, first, Role.TREND):
            variables = sample.examples.variables(casts_of(f for _, f in trends))
            yield _sql.trends(
                sample.examples.relation, variables, trends, len(sample.classes), self.rows, fold
            )

    def _texts(self, views: Numbered) -> Iterator[Sql]:
        """Each view's loyal twin has the next number."""
        sample = self.sample
        for number, view in views:
            variables = sample.examples.variables(view.casts)
            scale = Scale(view.kind.typical, len(sample.classes))
            bag = view.kind.bag(view.value)
            yield _text.terms(
                sample.examples.relation, variables, bag, scale, Cell(), number, self.rows
            )

    def _given(self, given: Numbered) -> Iterator[Sql]:
        """Any kind at all, by the scorer itself, a fold at a time."""
        if not given:
            return
        sample, session = self.sample, self.sample.session
        features = tuple(feature for _, feature in given)
        plan = replace(self.plan, features=features, priors="uniform")
        folds = Folds(
            replace(sample.examples, relation=_lines.as_examples(sample.examples)),
            _FOLDS_FOR_GIVEN,
            0,
        )
        lines = session.scratch("lines", _lines.no_lines())
        for fold, statistics in folds.statistics(features, measure_idf(sample.examples, features)):
            if not session.count(statistics.classes):
                continue
            scorer = build_scorer(session, plan, statistics)
            held = folds.held_out(fold)
            rows = Input.from_examples(
                replace(held, relation=_lines.first(held.relation, self.rows))
            )
            ctes = chain(scorer, rows, numbered=True)
            every = _explanation.every_place(len(scorer.classes))
            parts = lines_ctes(scorer, rows, every, literal(["nb__example"]))
            numbers = {feature.name: number for number, feature in given}
            by_rank = [numbers[str(part.feature)] for part in scorer.parts]
            session.run(
                _lines.insert_lines(lines, ctes, parts, by_rank, scorer.classes, sample.classes)
            )
        yield _lines.from_lines(
            lines, [number for number, _ in given], len(sample.classes), self.rows
        )


def _having(candidates: Sequence[Candidate], first: int, *roles: Role) -> Numbered:
    return [(n, each.feature) for n, each in enumerate(candidates, first) if each.role in roles]


def _levels(feature: Feature) -> Levels:
    [tally] = feature.kind.aggregates(feature)
    assert isinstance(tally, Levels)
    return tally
