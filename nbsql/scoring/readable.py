"""The scoring query as text for a person to read and run."""

from dataclasses import replace
from tempfile import gettempdir

from nbsql.errors import SourceError
from nbsql.scoring.prediction import Outputs, prediction_query
from nbsql.scoring.scores import Scoring
from nbsql.sql import Sql, Template

_sql = Template("scoring/outputs")


def readable_query(model: str, scoring: Scoring, outputs: Outputs, joined: bool) -> Sql:
    """It must run after this process has gone, so its rows cannot be a copy that we made."""
    rows = scoring.rows
    if "nb__object_" in rows.relation or f"{gettempdir()}/nbsql-" in rows.relation:
        raise SourceError(
            "A query cannot read this source by itself, as it can a table or a tidy file. "
            "Load it into a table, and name that."
        )
    scoring = replace(scoring, purpose="reading the tables" if joined else "reading")
    return _sql.headed(
        model, scoring.scorer.classes.target.name, prediction_query(scoring, outputs)
    )
