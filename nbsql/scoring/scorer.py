"""What scores a row: score(class) = ln prior + the sum of weight(feature) * ln P(value | class)."""

import math
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

from nbsql.data import Cast, Classes, Statistics
from nbsql.kinds import Feature, casts_of, columns_of
from nbsql.kinds.base import check_spread
from nbsql.kinds.routes import walk
from nbsql.kinds.terms import Covariances, Gaussians, LogProbabilities, Lookup, Scope, Table, Term
from nbsql.planning import Plan
from nbsql.smoothing import Tables, smooth
from nbsql.sql import Column, Session, Template

_sql = Template("scoring/tables")

_MOST_RENDERINGS = 8

T = TypeVar("T")
Terms = Sequence[tuple[Feature, Term]]


@dataclass(frozen=True)
class Scorer:
    """Plain data: the features, whose kinds say how each finds its value, and their numbers."""

    classes: Classes
    features: Sequence[Feature]

    numbers: Mapping[str, Table]
    """By feature. One that learnt nothing has none."""

    tables: Tables
    """Where the numbers came from, and where those of a large feature stay."""

    @cached_property
    def casts(self) -> list[Cast]:
        return casts_of(self.features)

    @cached_property
    def columns(self) -> list[Column]:
        return columns_of(self.features)

    @cached_property
    def weighed(self) -> list[Feature]:
        """The features that add to a score."""
        return [each for each in self.features if each.weight and each.name in self.numbers]

    @cached_property
    def large(self) -> set[str]:
        """The features that no query can hold."""
        return {f.name for f in self.weighed if getattr(self.numbers[f.name], "rows", ()) is None}

    @cached_property
    def levels(self) -> dict[str, LogProbabilities]:
        """The table of each column that is a feature of few levels."""
        return {
            feature.columns[0].name: table
            for feature in self.features
            if isinstance(table := self.numbers.get(feature.name), LogProbabilities)
            and table.spellings
        }

    def terms(self, scope: Scope) -> list[tuple[Feature, Term]]:
        terms = [
            (feature, term)
            for feature in self.weighed
            for term in feature.kind.score_terms(feature, self.numbers[feature.name], scope)
        ]
        return _walked(terms, scope) if scope.walks else terms

    def remembered(self, key: Hashable, render: Callable[[], T]) -> T:
        """A large model is slow to write out, so its latest few renderings are kept."""
        renderings: dict[Hashable, T] = vars(self).setdefault("_renderings", {})
        if key not in renderings:
            if len(renderings) >= _MOST_RENDERINGS:
                renderings.clear()
            renderings[key] = render()
        return renderings[key]

    def without_evidence_from(self, absent: Collection[str]) -> "Scorer":
        """For rows that lack these columns, which must add nothing even where a gap would."""
        features = [each.kind.without_evidence_from(each, absent) for each in self.features]
        return replace(self, features=features) if absent else self


def _walked(terms: list[tuple[Feature, Term]], scope: Scope) -> list[tuple[Feature, Term]]:
    """The terms that have a route, each with the index that one walk of them all finds."""
    routed = {at: t for at, (_, t) in enumerate(terms) if isinstance(t, Lookup) and t.route}
    if routed:
        found = walk([term.route for term in routed.values() if term.route])
        cells = scope.define("combined", "asked", found.cells)
        if scope.holds:
            leaves = found.leaves(cells, [scope.hold("routed", *e) for e in found.forks.items()])
        else:
            leaves = found.leaves_alone(cells)
        scope.leaves = scope.define("routed", "leaves", leaves)
        for number, ((at, term), offset) in enumerate(
            zip(routed.items(), found.offsets, strict=False), 1
        ):
            terms[at] = terms[at][0], replace(term, index=_sql.leaf(scope.leaves, number, offset))
    return terms


def fresh_scorer(session: Session, plan: Plan, statistics: Statistics) -> Scorer:
    """Smooth the statistics into scratch tables, and read those."""
    classes = plan.classes(session, statistics.classes)
    tables = smooth(session, plan, statistics, classes)
    for name in {feature.kind.table for feature in plan.features}:
        tables[name] = session.copy(name, tables[name])
    return read_scorer(session, plan.features, classes, tables)


def read_scorer(
    session: Session,
    features: Sequence[Feature],
    classes: Classes,
    tables: Tables,
    whole: bool = False,
) -> Scorer:
    """Fetch the numbers of every feature that a query can hold, or of the `whole` model."""
    used = {feature.kind.table for feature in features}
    numbers: dict[str, Table] = {}
    if "log_probabilities" in used:
        numbers.update(_log_probabilities(session, features, classes, tables, whole))
    if "gaussians" in used:
        for name, *curves in session.rows(_sql.gaussians(tables["gaussians"], classes)):
            numbers[name] = table = Gaussians(*curves)
            check_spread(name, math.sqrt(max(table.variances)))
    if "covariances" in used:
        rows = session.rows(_sql.covariances(tables["covariances"], classes))
        numbers.update((name, Covariances(*rest)) for name, *rest in rows)
    return Scorer(classes, features, numbers, tables)


def _log_probabilities(
    session: Session, features: Sequence[Feature], classes: Classes, tables: Tables, whole: bool
) -> Iterator[tuple[str, LogProbabilities]]:
    table = tables["log_probabilities"]
    most = {f.name: f.kind.most_held_values(f.columns, len(classes)) for f in features}
    most = dict.fromkeys(most, math.inf) if whole else most
    found = {
        name: LogProbabilities(size, pairs, defaults, None)
        for name, size, pairs, defaults in session.rows(_sql.sizes(table, classes))
    }
    # Sizes are estimates, so the doubtful are fetched too.
    if small := [name for name, each in found.items() if each.size <= 2 * most[name]]:
        for name, group in groupby(session.rows(_sql.rows(table, classes, small)), itemgetter(0)):
            if len(rows := list(group)) <= most[name]:
                found[name] = _held(found[name], rows)
    yield from found.items()


def _held(table: LogProbabilities, rows: Sequence[Any]) -> LogProbabilities:
    by_value, idf, spellings = {}, {}, {}
    for _, value, spelling, rarity, base, indexes, log_ps in rows:
        by_value[value] = row = [base + default for default in table.defaults]
        for index, log_p in zip(indexes, log_ps, strict=True):
            if index:
                row[index - 1] = log_p
        if rarity is not None:
            idf[value] = rarity
        if spelling is not None:
            spellings[spelling] = value
    return replace(table, size=len(rows), rows=by_value, idf=idf, spellings=spellings)
