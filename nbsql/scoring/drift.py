"""How far new rows are from those that a model learnt, by input column."""

from collections.abc import Collection, Sequence

from nbsql.data import Statistics
from nbsql.scoring.inputs import Input
from nbsql.scoring.watches import Watch
from nbsql.sql import Sql, Template

_sql = Template("scoring/drift")
_tallies = Template("scoring/drift_tallies")
_columns = Template("scoring/drift_columns")
_terms = Template("counting/terms")

_NUMBERS = ("moments", "total")

# A GROUP BY for each column of levels runs faster than one for all, but is slower to plan.
_LEAST_ROWS_TO_GROUP_APART = 100_000


def drift_query(
    watched: Sequence[Watch], rows: Input, weight: Sql, statistics: Statistics, learnt_rows: Sql
) -> Sql:
    """(feature, missing, unseen, out_of_range, psi, drifted), with each row counted `weight` times.

    It holds none of the `statistics`, so its size follows the columns and not the model.
    """
    has_numbers = bool(_only(watched, _NUMBERS))
    steps = [
        *_tallied(watched, rows, weight, statistics),
        _tallies.watches(watched, statistics.classes, learnt_rows),
        _columns.cells(statistics.counts),
        _columns.columns(statistics.moments, has_numbers),
    ]
    return _sql.drift(steps, has_numbers)


def suspects_query(
    watched: Sequence[Watch], rows: Input, weight: Sql, statistics: Statistics, share: float
) -> Sql:
    """The columns that may be unseen or out of range in that `share` of rows. Quick to plan."""
    return _tallies.suspects(
        _tallied(watched, rows, weight, statistics), watched, statistics.counts, share
    )


def _tallied(
    watched: Sequence[Watch], rows: Input, weight: Sql, statistics: Statistics
) -> list[Sql]:
    bags = {
        number: _terms.tfidf_terms(each.feature.name, each.bag, _tallies.rows(), statistics.idf)
        if each.bag.tfidf
        else _terms.terms(each.feature.name, each.bag, _tallies.rows(), True)
        for number, each in enumerate(watched, 1)
        if each.bag
    }
    casts = [each.cast.of(*rows.cell(each.cast.column)) for each in watched]
    is_numbered = any(each.bag and each.bag.tfidf for each in watched)
    is_stored = rows.source is None or rows.source.costly or is_numbered
    levels, numbers = _only(watched, {"levels"}), _only(watched, _NUMBERS)
    bins = _only(watched, {"bins", "knots", "terms", "gaps"})
    apart = not is_stored and (rows.size or 0) >= _LEAST_ROWS_TO_GROUP_APART
    return [
        _tallies.read(rows.relation, weight, casts, is_numbered, is_stored),
        _tallies.tallies(levels, bins, numbers, bags, apart),
    ]


def _only(watched: Sequence[Watch], forms: Collection[str]) -> dict[int, Watch]:
    return {number: each for number, each in enumerate(watched, 1) if each.form in forms}
