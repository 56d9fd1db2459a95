"""A score taken apart: what each input column, or each feature, added for each class."""

from collections.abc import Sequence

from nbsql.data.casts import is_zoned
from nbsql.kinds.aggregates import Bag
from nbsql.kinds.terms import Lookup, Scope
from nbsql.scoring.decision import own_log_priors
from nbsql.scoring.inputs import Input, check_free, output_name
from nbsql.scoring.joined import contributions
from nbsql.scoring.scorer import Scorer, Terms
from nbsql.scoring.scores import Scoring
from nbsql.scoring.shapes import Shape
from nbsql.scoring.steps import Chain, as_ctes, steps_of
from nbsql.sql import Sql, Template, find_column, literal
from nbsql.sql.fragments import working_name

_sql = Template("scoring/explanation")
_reasons = Template("scoring/reasons")

PRIOR = "(prior)"
"""The feature under which an explanation lists the log prior."""

OUTPUTS = ("row", "feature", "value", "class", "contribution")

_ROWS = working_name("rows")


def explanation_query(
    scorer: Scorer,
    rows: Input,
    keep: Sequence[str] | Sql = (),
    prefix: str = "",
    detail: bool | Sql = False,
    reasons: Sequence[Sql] = (),
) -> Sql:
    """(kept columns, row, feature, value, class, contribution). In a macro, the options are SQL.

    reasons: a macro's options `reasons`, `against` and `positive`.
    """
    names = [output_name(prefix, name) for name in OUTPUTS]
    if not isinstance(keep, Sql):
        kept = [find_column(rows.source.columns if rows.source else (), name).name for name in keep]
        check_free(names, kept)
        keep = literal(kept)
    chain, terms, cells = _taken_apart(scorer, rows)
    lines = _lines(scorer, terms, cells, None, detail)
    classes = scorer.classes
    shown = _reasons.all_or_reasons(classes, *reasons) if reasons else None
    return _sql.explain(chain, lines, classes, PRIOR, own_log_priors(classes), keep, names, shown)


def contributions_query(scorer: Scorer, rows: Input, key: Sql) -> Sql:
    """(key, feature, class, contribution), where `key` is a column of the rows."""
    chain, terms, _ = _taken_apart(scorer, rows)
    ctes = contributions(scorer, terms, _ROWS, Shape(scorer, "explaining"))
    return _sql.by_feature(chain, ctes, scorer.classes, key)


def reasons_chain(
    scoring: Scoring, in_favour: int | None, against: int | None
) -> tuple[Chain, Sql]:
    """The scores, and CTEs that end in `nb__reasons`: the values that most separate the chosen
    class, or the positive one, from the likeliest other."""
    scorer, scope = scoring.scorer, scoring.scope(by_column=True)
    terms, cells = scorer.terms(scope), _cells(scorer, scoring.rows, scope)
    chain = as_ctes(scoring.rows, scoring.steps(scope), from_one=True)
    compared = _sql.compared(scorer.classes, scoring.decision.positive)
    lines = _lines(scorer, terms, cells, compared, detail=False)
    return chain, _sql.reasons(chain, lines, compared, in_favour, against)


def _taken_apart(scorer: Scorer, rows: Input) -> tuple[Chain, Terms, Sql]:
    scoring = Scoring(scorer, rows, purpose="explaining")
    scope = scoring.scope(by_column=True)
    terms, cells = scorer.terms(scope), _cells(scorer, rows, scope)
    steps = [scoring.read(), *steps_of(scope, "found", "combined", "routed", "looked_up")]
    return as_ctes(rows, steps, from_one=True), terms, cells


def _cells(scorer: Scorer, rows: Input, scope: Scope) -> Sql:
    """A list of each column's value, as an explanation shows it."""
    shown = {column: rows.cell(column) for column in scorer.columns}
    labelled = {f.columns[0]: label for f in scorer.weighed if (label := f.kind.shown(f))}
    cells = [
        (labelled.get(column, cell), is_zoned(given or column))
        for column, (cell, given) in shown.items()
    ]
    return scope.define("found", "cells", _sql.cells(cells))


def _lines(scorer: Scorer, terms: Terms, cells: Sql, asked: Sql | None, detail: bool | Sql) -> Sql:
    ctes = contributions(scorer, terms, _ROWS, Shape(scorer, "explaining"), asked, by_column=True)
    features = scorer.weighed
    bags = [f.name for f, term in terms if isinstance(term, Bag) and not term.by_spelling]
    named = {f.name: () for f in features if f.columns[1:] or f.kind.value_order(f.columns)}
    listed: dict[str, Sequence[str | None]] = dict(named) if detail else {}
    for feature, term in terms:
        if isinstance(term, Lookup) and feature.name in listed:
            listed[feature.name] = term.values
    cut = [
        (f.name, Bag(term.steps[:step]), term.steps[step])
        for f, term in terms
        if isinstance(term, Bag) and (step := term.cutting_step)
    ]
    by_word = _sql.by_word(cut, detail) if cut else None
    return _sql.lines(ctes, by_word, cells, scorer.columns, features, bags, listed, detail)
