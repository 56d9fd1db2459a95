"""The joined rendering's sums over many rows' terms, without a row for each term and class."""

from typing import Any, NamedTuple

from nbsql.data import Variable
from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Bag
from nbsql.kinds.terms import IMPOSSIBLE
from nbsql.scoring.joined import held_table
from nbsql.scoring.scorer import Scorer
from nbsql.sql import Sql, Template
from nbsql.sql.fragments import working_name

_sql = Template("scoring/vocabulary")
_sparse = Template("scoring/sparse")
_joined = Template("scoring/joined")
_tables = Template("scoring/tables")

# One column per class is several times faster, but holds a number for every unobserved pair.
_MOST_WIDE_CLASSES = 256
_MOST_FILLER_NUMBERS = 20_000_000
_MOST_NUMBERS_PER_PAIR = 12

# With fewer rows than this for each stored pair, it pays to tokenise twice and arrange only the
# terms that they have.
_ROWS_PER_PAIR_TO_RESTRICT = 0.005
_LEAST_PAIRS_TO_RESTRICT = 100_000


class Sums(NamedTuple):
    """CTEs, the join that brings their result to each row, and there its list by class."""

    ctes: Sql
    join: Sql
    by_class: Sql

    unpacked: Variable | None = None
    last_join: Sql | None = None
    """What a sparse sum needs besides. Joined any earlier, its matrix is copied for every row."""


def sum_terms(
    scorer: Scorer, feature: Feature, bag: Bag, rows: Sql, label: str, correlated: bool
) -> Sums:
    """A `correlated` query is run for each row, so its vocabulary must not depend on the rows."""
    table: Any = scorer.numbers[feature.name]
    classes = scorer.classes

    def name(step: str) -> Sql:
        return working_name(f"bag{label}_{step}")

    if table.rows is not None:
        by_value = _tables.held_by_value([held_table(scorer, feature)], classes)
    else:
        restricts = table.pairs >= _LEAST_PAIRS_TO_RESTRICT and not correlated
        few = int(table.pairs * _ROWS_PER_PAIR_TO_RESTRICT) if restricts else 0
        by_value = _sql.stored(
            scorer.tables["log_probabilities"], classes, feature.name, bag, rows, few
        )
    join = _joined.left_join(name("summed"))
    if _fits_wide(table, len(classes)):
        ctes = _sql.wide(by_value, bag, rows, table.defaults, name, correlated)
        return Sums(ctes, join, name("sums"))
    ctes = _sparse.sums(by_value, bag, rows, table.defaults, name, correlated)
    lifts = Variable(f"lifts{label}", _sparse.lifts(name))
    scores = _sparse.scores(table.defaults, lifts.ref, name)
    return Sums(ctes, join, scores, lifts, _sparse.cross_join(name))


def _fits_wide(table: Any, classes: int) -> bool:
    if any(abs(default) >= -IMPOSSIBLE for default in table.defaults):
        return True  # A difference from log(0) has lost the number that it was taken from.
    most = max(_MOST_FILLER_NUMBERS, _MOST_NUMBERS_PER_PAIR * table.pairs)
    return classes <= _MOST_WIDE_CLASSES and table.size * classes <= most
