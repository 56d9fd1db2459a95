"""The scoring query as text for a person to read and run."""

from contextlib import suppress
from dataclasses import replace

from nbsql.errors import NbsqlError, SourceError
from nbsql.scoring.inputs import Input
from nbsql.scoring.prediction import Outputs, prediction_query
from nbsql.scoring.scores import Scoring
from nbsql.scoring.shapes import Purpose
from nbsql.sql import Session, Sql, Template

_sql = Template("scoring/readable")


def readable_query(
    session: Session, model: str, scoring: Scoring, outputs: Outputs, joined: bool
) -> Sql:
    """It must run after this process has gone, so its rows cannot be a copy that we made."""
    rows = scoring.rows
    if rows.source and rows.source.is_copy:
        raise SourceError(
            "A query cannot read this source by itself, as it can a table or a tidy file. "
            "Load it into a table, and name that."
        )
    purpose: Purpose = "reading the tables" if joined else "reading"
    scoring = replace(scoring, rows=_plainly_read(session, rows), purpose=purpose)
    return _sql.headed(
        model, scoring.scorer.classes.target.name, prediction_query(scoring, outputs)
    )


def _plainly_read(session: Session, rows: Input) -> Input:
    """A CSV file by one short call, if that gives the same rows as our own careful reading."""
    source = rows.source
    if not source or len(source.files) != 1 or not source.is_delimited:
        return rows
    plain = _sql.csv(str(source.files[0]), source.columns)
    # On a cursor, a file that DuckDB cannot read by itself spares the caller's transaction.
    with session.con.cursor() as cursor, suppress(NbsqlError):
        if Session(cursor).value(_sql.are_same(source.relation, plain)):
            return Input.of(replace(source, relation=plain, position=None))
    return rows
