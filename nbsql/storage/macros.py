"""The macros that score with a model from any DuckDB client."""

from collections.abc import Sequence
from dataclasses import replace

from nbsql.data import Classes, Statistics, Variable, read_label
from nbsql.data.statistics import COLUMNS
from nbsql.inspection import ModelTables, importance_query
from nbsql.planning import Plan
from nbsql.scoring import Input, Scorer
from nbsql.scoring.decision import DecisionSql
from nbsql.scoring.evaluation import evaluation_query
from nbsql.scoring.explanation import explanation_query
from nbsql.scoring.nesting import as_expression
from nbsql.scoring.prediction import Outputs, prediction_query
from nbsql.scoring.scores import Scoring
from nbsql.scoring.steps import as_ctes
from nbsql.sql import Sql, Template, identifier
from nbsql.sql.fragments import working_name
from nbsql.storage.drift_macro import drift_macro
from nbsql.storage.schema import PREFIX, ModelSchema

_sql = Template("storage/macros")
_comparing = Template("storage/compare_macro")
_drift = Template("storage/drift_macro")
_outputs = Template("scoring/outputs")

SCALAR_MACROS = ("classify", "probability")
TABLE_MACROS = (
    *("predict", "predict_proba", "predict_scores", "explain", "evaluate"),
    *("compare", "drift", "importance"),
)

# With more, parsing is much of a fit, and little of a prediction.
_MOST_COLUMNS_TO_PARSE = 100

_DECIDING = ("min_probability", "min_margin", "costs", "priors")
_CHOOSING = (*_DECIDING, "positive", "threshold")
_REASONS = ("reasons", "against", "positive")
_EXPLAINING = ("keep", "detail", *_REASONS)


def macro_statements(schema: ModelSchema, plan: Plan, scorer: Scorer) -> list[Sql]:
    """Each macro stands alone: one cannot call another once the file is attached elsewhere."""
    rows, classes = Input(_sql.source(), defers=True), scorer.classes
    for_tables, for_rows = Scoring(scorer, rows), Scoring(scorer, rows, purpose="a scalar macro")

    def table(name: str, purpose: str, options: Sequence[str], body: Sql) -> Sql:
        return _sql.table_macro(schema.member(name), purpose, options, body)

    def predicting(name: str, purpose: str, options: Sequence[str], outputs: Outputs) -> Sql:
        # The one that is called most is parsed once, and not for each call.
        is_wide = len(scorer.columns) > _MOST_COLUMNS_TO_PARSE
        own_rows = replace(rows, defers=name != "predict" or is_wide)
        scoring = replace(for_tables, rows=own_rows, decision=_decision(options))
        return table(name, purpose, options, prediction_query(scoring, outputs))

    scores = Outputs(top_k=_sql.k_or_all(len(classes)), log_odds=len(classes) == 2, log_joint=True)
    explanation = explanation_query(
        scorer, rows, identifier("keep"), "", _sql.is_set("detail"), list(map(identifier, _REASONS))
    )
    evaluation = evaluation_query(
        replace(for_tables, decision=_decision(_CHOOSING)), curve=_sql.is_set("curve")
    )
    every, label = (
        ("positive", *_DECIDING, "threshold"),
        Variable("positive", identifier("nb__label")),
    )
    prediction = _outputs.prediction(classes, _decision(_CHOOSING))
    probability = _outputs.probability(classes, DecisionSql(positive=label.ref))
    return [
        predicting("predict", "Each row with its prediction", every, Outputs()),
        predicting(
            "predict_proba", "The same with every class's probability", every, Outputs(True)
        ),
        predicting(
            "predict_scores", "The same with the scores", ("positive", "priors", "k"), scores
        ),
        table("explain", "What each value adds to each score", _EXPLAINING, explanation),
        table("evaluate", "Metrics on labelled rows", (*_CHOOSING, "curve"), evaluation),
        table("drift", "How far the rows are from those learnt", *drift_macro(schema, scorer)),
        _compare(schema, classes),
        _importance(schema, plan, scorer),
        _scalar(schema.member("classify"), "One row's class", for_rows, _CHOOSING, prediction),
        _scalar(
            schema.member("probability"),
            "One row's probability of a class",
            for_rows,
            ("priors",),
            probability,
            label,
        ),
    ]


def _compare(schema: ModelSchema, classes: Classes) -> Sql:
    """It calls both models' `predict_proba`, and so holds no numbers."""
    cell, _ = Input(_sql.source()).cell(classes.target)
    label = read_label(classes.target, cell, None, classes.texts)
    return _comparing.macro(schema, PREFIX, classes.target.name, label, classes.stored_type)


def _importance(schema: ModelSchema, plan: Plan, scorer: Scorer) -> Sql:
    """It reads the statistics when called. Working it out now would slow every fit and update."""
    own = {name: working_name(f"own_{name}") for name in COLUMNS}
    tables = ModelTables(plan, Statistics.read(own.__getitem__, scorer.classes.stored_type))
    query = importance_query(tables, scorer, _drift.learnt_rows(), _sql.detail())
    return _sql.importance(schema, own, query)


def _scalar(
    name: Sql, purpose: str, scoring: Scoring, options: Sequence[str], result: Sql, *extra: Variable
) -> Sql:
    """Lambdas keep the caller's rows in order, but only a subquery can join."""
    record = identifier("nb__record")
    rows = Input(_sql.one_row(record, scoring.scorer.columns))
    scoring = replace(scoring, rows=rows, decision=_decision(options), extra=extra)
    steps = scoring.steps()
    if any(step.joins for step in steps):
        body = _sql.subquery(as_ctes(rows, steps), result)
    else:
        body = as_expression(replace(scoring, rows=Input(record, record=record)).steps(), result)
    required = [record, *(each.expression for each in extra)]
    return _sql.scalar_macro(name, purpose, required, options, body)


def _decision(options: Sequence[str]) -> DecisionSql:
    return DecisionSql(
        **{name: identifier(name) for name in options if name in DecisionSql._fields}
    )
