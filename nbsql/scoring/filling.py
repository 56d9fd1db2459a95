"""Filling in the labels that a source lacks."""

from dataclasses import replace

from nbsql.data import read_label
from nbsql.errors import DataError
from nbsql.scoring.prediction import Outputs, prediction_query
from nbsql.scoring.scores import Scoring
from nbsql.sql import Session, Sql, Template, find_column

_sql = Template("scoring/filling")


def filling_query(session: Session, scoring: Scoring, outputs: Outputs, all_rows: bool) -> Sql:
    """The rows without a label, with their prediction as one; or all rows, the others unchanged."""
    rows, target = scoring.rows, scoring.scorer.classes.target
    assert rows.source
    given = find_column(rows.source.columns, target.name, "target")
    label = read_label(target, rows.source.value(given), given)
    if not all_rows:
        relation = _sql.unlabelled(rows.relation, label)
        if not session.value(_sql.any_row(relation)):
            raise DataError(
                f"Every row has a value in {target.name!r}, so there is nothing to fill in. Name a "
                "second source to classify, or if a mark such as ? means no label, give "
                "--missing '?'."
            )
        source = replace(rows.source, relation=relation, position=None)
        scoring = replace(scoring, rows=replace(rows, relation=relation, source=source))
    query = prediction_query(scoring, outputs)
    added = [column.name for column in session.columns(query)][len(rows.names or ()) :]
    return _sql.filled_in(query, label, given, added)
