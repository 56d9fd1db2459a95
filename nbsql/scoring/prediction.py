"""The query behind `predict`: the input's rows, with the outputs asked for."""

from dataclasses import dataclass

from nbsql.checks import check_whole
from nbsql.errors import OptionError
from nbsql.scoring.decision import Rules, scoring_steps
from nbsql.scoring.explanation import reasons_ctes
from nbsql.scoring.pipeline import Input, chain, output_name, reorders
from nbsql.scoring.scorer import Scorer
from nbsql.sql import Sql, Template, literal

_sql = Template("scoring/outputs")
_pipeline = Template("scoring/pipeline")
_explanation = Template("scoring/explanation")


@dataclass(frozen=True)
class Outputs:
    """Columns to add after `prediction` and `probability`, each under its own name.

    probabilities: a MAP from each class to its probability.
    top_k: `top_classes`, the most probable classes and their probabilities.
    log_odds: of the `positive` class, by default the larger label. For two classes.
    log_joint: a MAP from each class to its unnormalised log-probability.
    reasons, against: that many values that most favour the prediction, or the runner-up.
    prefix: put before the name of every output.
    """

    probabilities: bool = False
    top_k: int | Sql | None = None
    log_odds: bool = False
    log_joint: bool = False
    reasons: int | None = None
    against: int | None = None
    prefix: str = ""

    def __post_init__(self) -> None:
        for name in ("top_k", "reasons", "against"):
            if not isinstance(getattr(self, name), Sql | None):
                check_whole(name, getattr(self, name), 1)


def prediction_query(scorer: Scorer, rows: Input, rules: Rules, outputs: Outputs) -> Sql:
    """One row out for each row in, in the same order."""
    columns = {
        output_name(outputs.prefix, name): sql
        for name, sql in _columns(scorer, rules, outputs).items()
    }
    rows.check_free(columns)
    steps = scoring_steps(scorer, rules, rows.is_small, relative=not outputs.log_joint)
    explained = bool(outputs.reasons or outputs.against)
    refused = None if rows.source else list(columns)
    ctes = chain(scorer, rows, steps, numbered=explained, refused=refused)
    reasons = reasons_ctes(scorer, rows, outputs.reasons, outputs.against) if explained else None
    return _pipeline.rows_out(ctes, columns, explained or reorders(scorer, rows), reasons)


def _columns(scorer: Scorer, rules: Rules, outputs: Outputs) -> dict[str, Sql]:
    classes = scorer.classes
    columns = {
        "prediction": _sql.prediction(classes, rules),
        "probability": _sql.probability(classes, rules),
    }
    if outputs.probabilities:
        columns["probabilities"] = _sql.probabilities(classes)
    if outputs.top_k:
        columns["top_classes"] = _sql.top_classes(classes, outputs.top_k)
    if outputs.log_odds:
        if len(classes) != 2:
            raise OptionError(
                f"log_odds needs two classes, and this model has {len(classes)}. Use log_joint."
            )
        columns["log_odds"] = _sql.log_odds(classes, rules.positive or literal(None))
    if outputs.log_joint:
        columns["log_joint"] = _sql.log_joint(classes)
    if outputs.reasons:
        columns["reasons"] = _explanation.in_favour()
    if outputs.against:
        columns["against"] = _explanation.against()
    return columns
