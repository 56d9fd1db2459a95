"""The query behind `predict`: the input's rows, with the outputs asked for."""

from dataclasses import dataclass, replace

from nbsql.checks import check_whole
from nbsql.errors import OptionError
from nbsql.scoring.explanation import reasons_chain
from nbsql.scoring.inputs import check_free, output_name
from nbsql.scoring.scores import Scoring
from nbsql.sql import Sql, Template, literal

_sql = Template("scoring/outputs")
_explanation = Template("scoring/explanation")


@dataclass(frozen=True)
class Outputs:
    """Columns to add after `prediction` and `probability`. `Model.predict` describes them."""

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


def prediction_query(scoring: Scoring, outputs: Outputs) -> Sql:
    """One row out for each row in, in the same order."""
    rows = scoring.rows
    if rows.source and scoring.purpose == "running":  # The macros share one rendering.
        scoring = replace(scoring, is_relative=not outputs.log_joint)
    columns = {output_name(outputs.prefix, n): sql for n, sql in _columns(scoring, outputs).items()}
    check_free(columns, rows.names)
    if outputs.reasons or outputs.against:
        chain, reasons = reasons_chain(scoring, outputs.reasons, outputs.against)
        return _sql.rows_out(chain, rows.names, columns, reasons)
    return _sql.rows_out(scoring.chain(list(columns)), rows.names, columns)


def _columns(scoring: Scoring, outputs: Outputs) -> dict[str, Sql]:
    classes, decision = scoring.scorer.classes, scoring.decision
    columns = {
        "prediction": _sql.prediction(classes, decision),
        "probability": _sql.probability(classes, decision),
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
        columns["log_odds"] = _sql.log_odds(classes, decision.positive or literal(None))
    if outputs.log_joint:
        columns["log_joint"] = _sql.log_joint(classes)
    if outputs.reasons:
        columns["reasons"] = _explanation.listed("in_favour")
    if outputs.against:
        columns["against"] = _explanation.listed("against")
    return columns
