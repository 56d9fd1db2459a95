"""The macros that score with a model from any DuckDB client."""

from nbsql.data import Classes
from nbsql.scoring import Input, Scorer
from nbsql.scoring.decision import Rules, scoring_steps
from nbsql.scoring.evaluation import evaluation_query
from nbsql.scoring.explanation import explanation_query
from nbsql.scoring.pipeline import scalar
from nbsql.scoring.prediction import Outputs, prediction_query
from nbsql.sql import Sql, Template, identifier
from nbsql.storage.home import Home

_sql = Template("storage/macros")
_outputs = Template("scoring/outputs")

SCALAR_MACROS = ("classify", "probability")
TABLE_MACROS = ("predict", "predict_proba", "predict_scores", "explain", "evaluate")

_DECIDING = ("min_probability", "min_margin", "costs", "priors")


def macro_statements(home: Home, scorer: Scorer) -> list[Sql]:
    """Each macro stands alone: one cannot call another once the file is attached elsewhere."""
    rows, record = Input(_sql.source()), identifier("nb__record")
    classes = scorer.classes
    every, deciding = _parameters("positive", *_DECIDING), _parameters(*_DECIDING)

    def table(name: str, body: Sql, parameters: Rules, *more: str) -> Sql:
        return _sql.table_macro(home.member(name), [*_names(parameters), *more], body)

    def function(name: str, result: Sql, parameters: Rules, *first: str) -> Sql:
        # Inside lambdas, few large variables run faster than many small ones.
        steps = scoring_steps(scorer, parameters, compact=True)
        body = scalar(scorer, record, steps, result)
        return _sql.scalar_macro(
            home.member(name), [record, *map(identifier, first)], _names(parameters), body
        )

    ranking = _parameters("positive", "priors")
    return [
        table("predict", prediction_query(scorer, rows, every, Outputs()), every),
        table("predict_proba", prediction_query(scorer, rows, every, Outputs(True)), every),
        table(
            "predict_scores",
            prediction_query(scorer, rows, ranking, _scores(classes)),
            ranking,
            "k",
        ),
        table("explain", explanation_query(scorer, rows, identifier("keep")), Rules(), "keep"),
        table("evaluate", evaluation_query(scorer, rows, deciding), deciding),
        function("classify", _outputs.prediction(classes, deciding), deciding),
        function(
            "probability",
            _outputs.probability(classes, Rules(positive=identifier("nb__label"))),
            _parameters("priors"),
            "nb__label",
        ),
    ]


def _parameters(*names: str) -> Rules:
    return Rules(**{name: identifier(name) for name in names})


def _names(parameters: Rules) -> list[str]:
    return [name for name, parameter in parameters._asdict().items() if parameter]


def _scores(classes: Classes) -> Outputs:
    return Outputs(top_k=_sql.k_or_all(len(classes)), log_odds=len(classes) == 2, log_joint=True)
