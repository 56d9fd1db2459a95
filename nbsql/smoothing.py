"""Statistics become the tables that score a row: log-probabilities, means and variances."""

from collections.abc import Iterator
from dataclasses import replace

from nbsql.data import Classes, Statistics
from nbsql.kinds import Feature, Smoother
from nbsql.planning import Plan
from nbsql.sql import Session, Sql, Template

_sql = Template("smoothing/tables")

TABLES = ("log_probabilities", "gaussians", "covariances")

Tables = dict[str, Sql]
"""A relation for each of the `TABLES`."""

# A feature that might need more rows than this lists only the pairs that were observed.
_MOST_DENSE_ROWS = 100_000


def smooth(
    session: Session,
    plan: Plan,
    statistics: Statistics,
    classes: Classes,
    read_from: Statistics | None = None,
) -> Tables:
    """Each table as a subquery over the statistics, or over a copy of them to `read_from`.

    No feature's weight is applied.
    """
    empty = (_sql.log_probabilities(classes), _sql.gaussians(classes), _sql.covariances(classes))
    queries = {table: [query] for table, query in zip(TABLES, empty, strict=True)}
    sharing: dict[Sql, list[Feature]] = {}
    for feature, smoother in _smoothers(
        plan, Smoother(session, statistics, classes, plan.smoothing)
    ):
        sharing.setdefault(feature.kind.smooth(feature, smoother), []).append(feature)
    for query, features in sharing.items():
        names = [feature.name for feature in features]
        domains = {f.name: values for f in features if (values := f.kind.domain(f.columns))}
        whole = _sql.of_features(query, read_from or statistics, classes, names, domains)
        queries[features[0].kind.table].append(whole)
    return {table: _sql.stacked(parts) for table, parts in queries.items()}


def _smoothers(plan: Plan, dense: Smoother) -> Iterator[tuple[Feature, Smoother]]:
    sparse, classes = replace(dense, dense=False), len(dense.classes)
    pairs = dict(dense.session.rows(_sql.pairs_by_feature(dense.statistics.counts)))
    for feature in plan.features:
        is_large = pairs.get(feature.name, 0) * classes > _MOST_DENSE_ROWS
        yield feature, sparse if is_large else dense
