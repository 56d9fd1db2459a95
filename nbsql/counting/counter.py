"""The one counter. It groups by whatever `nb__class` holds: a label, or a label and a fold."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from nbsql.data import Statistics, WeightedRows
from nbsql.kinds import Feature, readings_of
from nbsql.kinds.tallies import Levels, Moments, Terms, Total
from nbsql.sources.source import MOST_ROWS_IN_ONE_GROUP
from nbsql.sql import Sql, Template, identifier

_sql = Template("counting/counts")
_relations = Template("sql/relations")
_moments = Template("counting/moments")

T = TypeVar("T")
Asked = tuple[T, Feature]

# Every grouping set has a hash table per thread, and GROUPING() takes at most 63 keys.
_MOST_GROUPING_KEYS = 32
_MOST_GROUPING_SETS = 16
_MOST_AGGREGATED_COLUMNS = 500

# The branches of a union run side by side, even over a file with one row group.
_COLUMNS_PER_LANE = 50

# Below this many rows, setting up hash tables costs more than unpivoting.
_FEW_ROWS = 20_000

_LEAST_ROWS_TO_SPREAD = 500


def count(
    examples: WeightedRows,
    features: Sequence[Feature],
    idf: Sql | None = None,
    classes: Sql | None = None,
) -> Statistics:
    """Count the examples into scratch tables. Giving `classes` saves a scan."""
    session = examples.session
    idf = idf or _sql.no_idf()
    classes = classes or count_classes(examples)
    queries = [
        *_levels(examples, _asked(features, Levels)),
        *_totals(examples, _asked(features, Total)),
        *(_terms(examples, tally, feature, idf) for tally, feature in _asked(features, Terms)),
    ]
    counts = session.scratch("counts", _sql.no_counts(classes))
    moments = session.scratch("moments", _moments.empty(classes))
    for query in queries:
        session.run(_sql.insert(counts, query))
    for batch in _batches(_asked(features, Moments), _MOST_AGGREGATED_COLUMNS):
        _count_moments(examples, batch, moments)
    return Statistics(classes, counts, moments, idf)


def count_classes(examples: WeightedRows) -> Sql:
    """A table of (class, n)."""
    return examples.session.scratch("classes", _sql.classes(examples.relation))


def measure_idf(examples: WeightedRows, features: Sequence[Feature]) -> Sql:
    """How rare each word is, for the features that weigh words by it."""
    queries = [
        _sql.idf(tally, _rows_to_tokenise(examples, feature), examples.relation)
        for tally, feature in _asked(features, Terms)
        if tally.bag.tfidf
    ]
    return examples.session.scratch("idf", _sql.union(queries)) if queries else _sql.no_idf()


def _asked(features: Sequence[Feature], shape: type[T]) -> list[Asked[T]]:
    return [
        (tally, feature)
        for feature in features
        for tally in feature.kind.tallies(feature)
        if isinstance(tally, shape)
    ]


def _batches(asked: list[Asked[T]], size: int) -> Iterator[list[Asked[T]]]:
    return (asked[start : start + size] for start in range(0, len(asked), size))


def _rows(examples: WeightedRows, batch: list[Asked[T]]) -> Sql:
    features = {feature.name: feature for _, feature in batch}
    return examples.read(readings_of(features.values()))


def _levels(examples: WeightedRows, asked: list[Asked[Levels]]) -> Iterator[Sql]:
    few_rows = examples.size <= _FEW_ROWS
    for batch in _batches(asked, _MOST_AGGREGATED_COLUMNS) if few_rows else _scans(asked):
        tallies = [tally for tally, _ in batch]
        distinct = dict.fromkeys(key for tally in tallies for key in tally.keys)
        keys = {key: identifier(f"key{number}") for number, key in enumerate(distinct, 1)}
        shape = _sql.levels_unpivoted if few_rows else _sql.levels_by_sets
        yield shape(_rows(examples, batch), tallies, keys, examples.weighted)


def _scans(asked: list[Asked[Levels]]) -> Iterator[list[Asked[Levels]]]:
    """As many tallies per scan as GROUPING SETS takes well, no two with the same keys."""
    batch: list[Asked[Levels]] = []
    for each in asked:
        sets = {frozenset(tally.keys) for tally, _ in [*batch, each]}
        too_big = (
            len(sets) > _MOST_GROUPING_SETS or len(frozenset().union(*sets)) > _MOST_GROUPING_KEYS
        )
        if batch and (too_big or len(sets) == len(batch)):
            yield batch
            batch = []
        batch.append(each)
    if batch:
        yield batch


def _totals(examples: WeightedRows, asked: list[Asked[Total]]) -> Iterator[Sql]:
    for batch in _batches(asked, _MOST_AGGREGATED_COLUMNS):
        lanes = _batches(batch, _COLUMNS_PER_LANE)
        yield _sql.union(
            [_sql.totals(_rows(examples, lane), [t for t, _ in lane]) for lane in lanes]
        )


def _terms(examples: WeightedRows, tally: Terms, feature: Feature, idf: Sql) -> Sql:
    rows = _rows_to_tokenise(examples, feature, numbered=tally.bag.tfidf)
    if tally.bag.tfidf:
        return _sql.tfidf_terms(tally, rows, idf)
    return _sql.terms(tally, rows, examples.weighted)


def _rows_to_tokenise(examples: WeightedRows, feature: Feature, numbered: bool = False) -> Sql:
    rows = examples.read(feature.readings, numbered)
    worthwhile = _LEAST_ROWS_TO_SPREAD <= examples.size <= MOST_ROWS_IN_ONE_GROUP
    return _relations.spread_over_threads(rows) if worthwhile else rows


def _count_moments(examples: WeightedRows, batch: list[Asked[Moments]], table: Sql) -> None:
    """One pass where that is exact enough; else a second, around the means of the first."""
    session = examples.session
    queries = [
        _moments.first_pass(_rows(examples, lane), [tally for tally, _ in lane], examples.weighted)
        for lane in _batches(batch, _COLUMNS_PER_LANE)
    ]
    session.run(_sql.insert(table, _sql.union(queries)))
    inexact = {name for (name,) in session.rows(_moments.inexact(table))}
    if again := [(tally, feature) for tally, feature in batch if tally.feature in inexact]:
        session.run(_moments.second_pass(_rows(examples, again), [t for t, _ in again], table))
