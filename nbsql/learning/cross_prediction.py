"""Each row scored by a model that did not learn it."""

import logging
from dataclasses import replace
from typing import Any

from duckdb import DuckDBPyRelation

from nbsql.data import Classes
from nbsql.data.casts import check_unreserved
from nbsql.learning.cross_validation import fit_folds
from nbsql.learning.holdout import held_out_scoring
from nbsql.learning.rows import TrainingRows
from nbsql.planning import FitOptions, Roles
from nbsql.scoring.evaluation import judged
from nbsql.scoring.inputs import check_free, output_name
from nbsql.scoring.prediction import Outputs
from nbsql.sql import Session, Template, identifier

_sql = Template("learning/cross_prediction")
_log = logging.getLogger("nbsql")

_OUTPUTS = ("prediction", "probability", "label_probability")


class _NumberedRows(TrainingRows):
    """A copy of every column, whose positions lead from a fold's rows back to the source's."""

    def select(self, roles: Roles) -> None:
        check_unreserved(self._source.columns)
        self.names = [column.name for column in self._source.columns]
        self.copy = self.session.scratch("rows", _sql.numbered(self._source.relation))
        position = identifier("nb__position")
        self._source = replace(self._source, relation=self.copy, position=position, costly=False)
        super().select(roles)


def predict(
    session: Session,
    source: Any,
    options: FitOptions,
    folds: int,
    seed: int,
    positive: Any,
    outputs: Outputs,
) -> tuple[DuckDBPyRelation, Classes]:
    """See `nbsql.cross_predict`. A row that is in no fold gets empty outputs."""
    rows = _NumberedRows(source)
    dealt, fits = fit_folds(session, rows, options, folds, seed)
    classes = Classes.read(session, rows.whole.classes, rows.roles.target)
    index = None if positive is None else classes.index(positive, "positive") + 1
    added = [*_OUTPUTS, "probabilities"] if outputs.probabilities else _OUTPUTS
    names = [output_name(outputs.prefix, name) for name in added]
    check_free(names, rows.names)

    # Made first, since a fold's own scratch tables go with it.
    scored = session.scratch("scored", _sql.no_predictions())
    for fold, plan, statistics in fits:
        _log.info("Predicting fold %d of %d", fold + 1, folds)
        scoring, weight = held_out_scoring(dealt.held_out(fold), plan, statistics)
        known = {text: at for at, text in enumerate(scoring.scorer.classes.texts, 1)}
        own = [known.get(text, 0) for text in classes.texts]
        session.run(_sql.add_fold(scored, judged(scoring, weight, "nb__example"), own, classes))
    query = _sql.with_predictions(rows.copy, scored, classes, index, names)
    held = session.relation(_sql.held_in_memory(str(query)))
    return held.order("nb__position ASC").select("* EXCLUDE (nb__position)"), classes
