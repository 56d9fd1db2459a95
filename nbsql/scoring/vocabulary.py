"""The joined rendering's sums over many rows' terms, without a row for each term and class."""

from typing import Any, NamedTuple

from nbsql.data import Variable
from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Bag
from nbsql.scoring.joined import held_table
from nbsql.scoring.shapes import Shape
from nbsql.sql import Sql, Template
from nbsql.sql.fragments import working_name

_sql = Template("scoring/vocabulary")
_sparse = Template("scoring/sparse")
_joined = Template("scoring/joined")
_tables = Template("scoring/tables")


class Sums(NamedTuple):
    """CTEs, the join that brings their result to each row, and there its list by class."""

    ctes: Sql
    join: Sql
    by_class: Sql

    unpacked: Variable | None = None
    last_join: Sql | None = None
    """What a sparse sum needs besides. Joined any earlier, its matrix is copied for every row."""


def sum_terms(shape: Shape, feature: Feature, bag: Bag, rows: Sql, label: str) -> Sums:
    scorer, correlated = shape.scorer, shape.is_correlated
    table: Any = scorer.numbers[feature.name]
    classes = scorer.classes

    def name(step: str) -> Sql:
        return working_name(f"bag{label}_{step}")

    if table.rows is not None:
        by_value = _tables.held_by_value([held_table(scorer, feature)], classes)
    else:
        few = shape.most_rows_to_restrict(table)
        by_value = _sql.stored(
            scorer.tables["log_probabilities"], classes, feature.name, bag, rows, few
        )
    join = _joined.left_join(name("summed"))
    if shape.is_wide(table):
        ctes = _sql.wide(by_value, bag, rows, table.defaults, name, correlated)
        return Sums(ctes, join, name("sums"))
    ctes = _sparse.sums(by_value, bag, rows, table.defaults, name, correlated)
    lifts = Variable(f"lifts{label}", _sparse.lifts(name))
    scores = _sparse.scores(lifts.ref, name)
    return Sums(ctes, join, scores, lifts, _sparse.cross_join(name))
