"""The one counter. It groups by whatever `nb__class` holds: a label, or a label and a fold."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from nbsql.data import Statistics, Variable, WeightedRows
from nbsql.data.statistics import NO_IDF
from nbsql.kinds import Feature, casts_of
from nbsql.kinds.aggregates import Amount, Bag, Levels, Measurement
from nbsql.kinds.routes import walk
from nbsql.kinds.terms import Route, Scope
from nbsql.sources.source import MOST_ROWS_IN_ONE_GROUP
from nbsql.sql import Sql, Template, identifier
from nbsql.sql.fragments import batches

_sql = Template("counting/counts")
_relations = Template("sql/relations")
_terms_sql = Template("counting/terms")
_moments = Template("counting/moments")

T = TypeVar("T")
Asked = Sequence[tuple[Feature, T]]

# Every grouping set has a hash table per thread, and GROUPING() takes at most 63 keys.
_MOST_GROUPING_KEYS = 32
_MOST_GROUPING_SETS = 16
_MOST_AGGREGATED_COLUMNS = 500

# The branches of a union run side by side, even over a file with one row group.
_COLUMNS_PER_LANE = 50
_QUERIES_AT_ONCE = 4

# Below this many rows, setting up hash tables costs more than unpivoting.
_FEW_ROWS = 20_000

# Up to here, planning rules and bins as CASEs takes longer than walking them.
_MOST_ROWS_TO_WALK = 50_000

_LEAST_ROWS_TO_SPREAD = 500


def count(
    rows: WeightedRows, features: Sequence[Feature], idf: Sql = NO_IDF, classes: Sql | None = None
) -> Statistics:
    """Count the rows into scratch tables. Giving `classes` saves a scan."""
    session = rows.session
    classes = classes or count_classes(rows)
    scope = Scope({})
    routes = [(f, route) for f in features if _walks(rows) and (route := f.kind.route(f, scope))]
    routed = {feature.name for feature, _ in routes}
    asked = [(f, each) for f in features if f.name not in routed for each in f.kind.aggregates(f)]
    queries = [
        *([_leaves(rows, routes, scope)] if routes else []),
        *_levels(rows, _only(asked, Levels)),
        *_amounts(rows, _only(asked, Amount)),
        *(_terms(rows, feature, bag, idf) for feature, bag in _only(asked, Bag)),
    ]
    counts = session.scratch("counts", _sql.no_counts(classes))
    moments = session.scratch("moments", _moments.empty(classes))
    for batch_of_queries in batches(queries, _QUERIES_AT_ONCE if _is_small(rows) else 1):
        session.run(_sql.insert(counts, batch_of_queries))
    for batch in batches(_only(asked, Measurement), _MOST_AGGREGATED_COLUMNS):
        _count_moments(rows, batch, moments)
    return Statistics(classes, counts, moments, idf)


def count_classes(rows: WeightedRows) -> Sql:
    """A table of (class, n)."""
    return rows.session.scratch("classes", _sql.classes(rows.relation))


def measure_idf(rows: WeightedRows, features: Sequence[Feature]) -> Sql:
    """How rare each word is, for the features that weigh words by it."""
    bags = [
        (feature.name, each, _rows_to_tokenise(rows, feature))
        for feature in features
        if feature.kind.counts_terms(feature.columns)
        for each in feature.kind.aggregates(feature)
        if isinstance(each, Bag) and each.tfidf
    ]
    return rows.session.scratch("idf", _terms_sql.idf(bags, rows.relation)) if bags else NO_IDF


def _only(asked: Asked[Any], shape: type[T]) -> Asked[T]:
    return [(feature, each) for feature, each in asked if isinstance(each, shape)]


def _lanes(rows: WeightedRows, batch: Asked[T]) -> list[Asked[T]]:
    """Each lane is planned against every column of the source, which few rows do not repay."""
    return batches(batch, _COLUMNS_PER_LANE * (5 if rows.size <= _FEW_ROWS else 1))


def _read(rows: WeightedRows, batch: Asked[T]) -> Sql:
    return rows.read(casts_of({feature.name: feature for feature, _ in batch}.values()))


def _is_small(rows: WeightedRows) -> bool:
    """Whether one thread may be all that can read them."""
    return rows.size <= MOST_ROWS_IN_ONE_GROUP


def _walks(rows: WeightedRows) -> bool:
    return rows.size <= _MOST_ROWS_TO_WALK


def _leaves(rows: WeightedRows, routes: Asked[Route], scope: Scope) -> Sql:
    """Each route's values, and then a gap if that is counted."""
    names: list[str | None] = []
    values: list[str | None] = []
    for feature, route in routes:
        names += [feature.name] * route.leaves + [
            feature.name if feature.kind.missing_level else None
        ]
        values += [*feature.kind.value_order(feature.columns), None]
    found = list(scope.steps.get("found", {}).values())
    walked = walk([route for _, route in routes])
    return _sql.leaves(_read(rows, routes), found, walked, names, values, rows.weighted)


def _levels(rows: WeightedRows, asked: Asked[Levels]) -> Iterator[Sql]:
    few_rows = rows.size <= _FEW_ROWS
    for batch in batches(asked, _MOST_AGGREGATED_COLUMNS) if few_rows else _scans(asked):
        distinct = dict.fromkeys(key for _, levels in batch for key in levels.keys)
        keys = {key: identifier(f"key{number}") for number, key in enumerate(distinct, 1)}
        with_gaps = [feature.name for feature, levels in batch if levels.keep_missing]
        if few_rows:
            yield _sql.levels_unpivoted(_read(rows, batch), batch, keys, with_gaps, rows.weighted)
        else:
            yield _sql.levels_by_sets(_read(rows, batch), batch, keys, with_gaps, rows.weighted)


def _scans(asked: Asked[Levels]) -> Iterator[Asked[Levels]]:
    """As many features per scan as GROUPING SETS takes well, no two with the same keys."""
    batch: list[tuple[Feature, Levels]] = []
    for each in asked:
        sets = {frozenset(levels.keys) for _, levels in [*batch, each]}
        too_big = (
            len(sets) > _MOST_GROUPING_SETS or len(frozenset().union(*sets)) > _MOST_GROUPING_KEYS
        )
        if batch and (too_big or len(sets) == len(batch)):
            yield batch
            batch = []
        batch.append(each)
    if batch:
        yield batch


def _amounts(rows: WeightedRows, asked: Asked[Amount]) -> Iterator[Sql]:
    for batch in batches(asked, _MOST_AGGREGATED_COLUMNS):
        lanes = _lanes(rows, batch)
        yield _sql.amounts([(_read(rows, lane), _factors(lane), lane) for lane in lanes])


def _factors(asked: Asked[Amount]) -> list[Variable]:
    return list(dict.fromkeys(factor for _, each in asked for factor in each.factors))


def _terms(rows: WeightedRows, feature: Feature, bag: Bag, idf: Sql) -> Sql:
    relation = _rows_to_tokenise(rows, feature, numbered=bag.tfidf)
    if bag.tfidf:
        return _terms_sql.tfidf_terms(feature.name, bag, relation, idf)
    return _terms_sql.terms(feature.name, bag, relation, rows.weighted)


def _rows_to_tokenise(rows: WeightedRows, feature: Feature, numbered: bool = False) -> Sql:
    relation = rows.read(feature.casts, numbered)
    worthwhile = rows.size >= _LEAST_ROWS_TO_SPREAD and _is_small(rows)
    return _relations.spread_over_threads(relation) if worthwhile else relation


def _count_moments(rows: WeightedRows, batch: Asked[Measurement], table: Sql) -> None:
    """One pass where that is exact enough; else a second, around the means of the first."""
    session, lanes = rows.session, _lanes(rows, batch)
    queries = [_moments.first_pass(_read(rows, lane), lane, rows.weighted) for lane in lanes]
    session.run(_sql.insert(table, queries))
    inexact = {name for (name,) in session.rows(_moments.inexact(table))}
    if again := [(feature, each) for feature, each in batch if feature.name in inexact]:
        session.run(_moments.second_pass(_read(rows, again), again, table))
