"""A score taken apart: what each value added for each class."""

from collections.abc import Sequence
from typing import NamedTuple

from nbsql.kinds.parts import Inline
from nbsql.scoring.pipeline import Input, chain, output_name, reorders
from nbsql.scoring.scorer import Scorer
from nbsql.sql import Sql, Template, find_column, literal

_sql = Template("scoring/explanation")

PRIOR = "(prior)"
"""The feature under which an explanation lists the log prior."""

OUTPUTS = ("row", "feature", "value", "class", "contribution")


class Line(NamedTuple):
    """One line of an explanation, as SQL over a row and the class at `nb__at`."""

    rank: int
    feature: str
    value: Sql
    contribution: Sql


def explanation_query(
    scorer: Scorer, rows: Input, keep: Sequence[str] | Sql = (), prefix: str = ""
) -> Sql:
    """(kept columns, row, feature, value, class, contribution). In a macro, `keep` is SQL."""
    names = [output_name(prefix, name) for name in OUTPUTS]
    if not isinstance(keep, Sql):
        kept = [find_column(rows.source.columns if rows.source else (), name).name for name in keep]
        rows.check_free(names, kept)
        keep = literal(kept)
    ctes = chain(scorer, rows, numbered=True)
    lines = lines_ctes(scorer, rows, _sql.every_place(len(scorer.classes)), keep)
    return _sql.explain(ctes, lines, scorer.classes, keep, names, reorders(scorer, rows))


def reasons_ctes(scorer: Scorer, rows: Input, in_favour: int | None, against: int | None) -> Sql:
    """CTEs that end in `nb__reasons`: the values that most separate the choice from the next."""
    lines = lines_ctes(scorer, rows, _sql.choice_and_runner_up(), literal([]))
    return _sql.reasons(lines, in_favour, against)


def lines_ctes(scorer: Scorer, rows: Input, places: Sql, keep: Sql) -> Sql:
    """CTEs after `nb__last` that end in `nb__lines`, for the classes at `places`."""
    ranks = {id(part): rank for rank, part in enumerate(scorer.parts, 1)}
    lines = [
        Line(0, PRIOR, literal(None), _sql.log_prior(scorer.log_priors)),
        *(
            Line(ranks[id(part)], part.title or part.feature, _shown(part, rows), _sql.inline(part))
            for part in scorer.inlines
        ),
    ]
    joins = [(ranks[id(join)], join) for join in scorer.joins]
    return _sql.lines(lines, joins, places, len(scorer.classes), keep)


def _shown(part: Inline, rows: Input) -> Sql:
    return part.shown or _sql.cells([rows.cell(column)[0] for column in part.columns])
