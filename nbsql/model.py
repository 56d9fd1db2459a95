"""A stored model, as Python sees it."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from duckdb import DuckDBPyRelation

from nbsql.checks import as_names, check_whole, picked, suggesting_keywords
from nbsql.data import Priors
from nbsql.description import MIN_ROWS, Description, describe, importance
from nbsql.errors import NbsqlError, OptionError
from nbsql.export import export
from nbsql.inspection import ModelTables, listed
from nbsql.learning import revising
from nbsql.learning.rows import TrainingRows
from nbsql.output.replacing import PathLike
from nbsql.scoring import Decision
from nbsql.scoring.curve import Cutoff, Goal, curve_query, find_cutoff
from nbsql.scoring.decision import Costs
from nbsql.scoring.evaluation import Evaluation, evaluate, weight_of
from nbsql.scoring.explanation import explanation_query
from nbsql.scoring.filling import filling_query
from nbsql.scoring.prediction import Outputs, prediction_query
from nbsql.scoring.readable import readable_query
from nbsql.scoring.scores import Scoring
from nbsql.scoring.single import Prediction
from nbsql.sql import Session, Sql
from nbsql.storage import Metadata, ModelHandle, copying, watching

_log = logging.getLogger("nbsql")


class Model(ModelHandle):
    """Made by `nbsql.fit` or `nbsql.load`. It follows the stored model, whoever changes that.

    A source is a table or view name, a query, a file or glob, a relation or a data frame. To
    predict or explain, it may also be a dict of one row's values.
    """

    def __repr__(self) -> str:
        plan = self._stored.plan
        return (
            f"<nbsql.Model {self.name!r}: {plan.method}, {plan.target.name!r} from "
            f"{len(plan.columns)} columns, {self._stored.metadata.rows:,} rows>"
        )

    def _repr_html_(self) -> str:
        return self.describe()._repr_html_()

    @property
    def con(self) -> Any:
        """The connection that it was fitted or loaded on."""
        return self._stored.con

    @property
    def name(self) -> str:
        return self._stored.schema.model

    @property
    def record(self) -> Metadata:
        """Its `rows`, its `history`, and the `plan` that `fit` fixed."""
        # After a drop, or on a closed connection, it is as last seen.
        with suppress(NbsqlError), Session(self.con) as session:
            self._stored.refresh(session)
        return self._stored.metadata

    @property
    def classes(self) -> list[Any]:
        """The labels, sorted."""
        with self._stored.session() as session:
            return self._stored.scorer(session).classes.sorted_labels

    @suggesting_keywords
    def predict(
        self,
        source: Any,
        *,
        positive: Any = None,
        threshold: float | None = None,
        min_probability: float | None = None,
        min_margin: float | None = None,
        costs: Costs | None = None,
        priors: Priors | None = None,
        probabilities: bool = False,
        top_k: int | None = None,
        log_odds: bool = False,
        log_joint: bool = False,
        reasons: int | None = None,
        against: int | None = None,
        prefix: str = "",
        limit: int | None = None,
        warn: bool = False,
    ) -> DuckDBPyRelation:
        """The source's columns, then `prediction` and `probability`: lazy, and in input order.

        positive: report this class's probability and reasons, not the predicted class's.
        threshold: predict `positive` from this probability up, and otherwise the likeliest other.
        min_probability, min_margin: predict NULL if the chosen class's probability, or its lead
            over the next, is less.
        costs: `{actual: {predicted: cost}}`; choose the least expected cost.
        priors: score as if the model had these: "uniform", "empirical" or `{label: p}`.
        probabilities, log_joint: add a MAP from each class to its probability, or to its score.
        top_k: add `top_classes`, that many of the likeliest.
        log_odds: add those of the `positive` class, by default the larger of two labels.
        reasons, against: add that many values that most favour the prediction, or the runner-up.
        prefix: put before the name of every output.
        limit: score only so many rows.
        warn: look at a sample now, and log each column that is largely unseen or out of range.
        """
        return self._predict(locals())

    @suggesting_keywords
    def predict_proba(
        self,
        source: Any,
        *,
        positive: Any = None,
        threshold: float | None = None,
        min_probability: float | None = None,
        min_margin: float | None = None,
        costs: Costs | None = None,
        priors: Priors | None = None,
        top_k: int | None = None,
        log_odds: bool = False,
        log_joint: bool = False,
        reasons: int | None = None,
        against: int | None = None,
        prefix: str = "",
        limit: int | None = None,
    ) -> DuckDBPyRelation:
        """As `predict`, with a MAP of every class's probability in `probabilities`."""
        return self._predict({**locals(), "probabilities": True})

    @suggesting_keywords
    def fill_labels(
        self,
        source: Any,
        *,
        all_rows: bool = False,
        positive: Any = None,
        threshold: float | None = None,
        min_probability: float | None = None,
        min_margin: float | None = None,
        costs: Costs | None = None,
        priors: Priors | None = None,
        probabilities: bool = False,
        top_k: int | None = None,
        log_odds: bool = False,
        log_joint: bool = False,
        reasons: int | None = None,
        against: int | None = None,
        prefix: str = "",
    ) -> DuckDBPyRelation:
        """As `predict`, for the rows that have no label, with their prediction put in its place.

        `all_rows` gives the labelled rows back too, unchanged and with empty outputs.
        """
        options = dict(locals())
        with self._stored.session() as session:
            scoring = self._scoring(session, options, labelled=True)
            query = filling_query(session, scoring, picked(Outputs, options), all_rows)
            return session.relation(query)

    @suggesting_keywords
    def predict_one(
        self,
        values: Mapping[str, Any],
        *,
        positive: Any = None,
        threshold: float | None = None,
        min_probability: float | None = None,
        min_margin: float | None = None,
        costs: Costs | None = None,
        priors: Priors | None = None,
        ignore_extra: bool = False,
    ) -> Prediction:
        """Score one row. A feature that is not given adds nothing; None is a missing value.

        ignore_extra: pass over keys that the model does not know, which are otherwise an error.
        """
        if not hasattr(values, "items"):
            raise OptionError(f"predict_one takes a dict of values, not {type(values).__name__}.")
        decision, stored = picked(Decision, locals()), self._stored
        with stored.session() as session:
            chosen = decision.as_sql(stored.scorer(session).classes)
            named = stored.by_training_name(values, ignore_extra)
            return stored.single_scorer(session).predict(session, named, chosen)

    @suggesting_keywords
    def to_sql(
        self,
        source: Any,
        *,
        joined: bool = False,
        positive: Any = None,
        threshold: float | None = None,
        min_probability: float | None = None,
        min_margin: float | None = None,
        costs: Costs | None = None,
        priors: Priors | None = None,
        probabilities: bool = False,
        prefix: str = "",
    ) -> str:
        """The query behind `predict`, for a person to read and run.

        It holds the model's numbers; or if `joined`, it reads them from the model's tables.
        """
        options = dict(locals())
        with self._stored.session() as session:
            scoring = self._scoring(session, options)
            return str(
                readable_query(session, self.name, scoring, picked(Outputs, options), joined)
            )

    @suggesting_keywords
    def explain(
        self,
        source: Any,
        keep: Sequence[str] = (),
        prefix: str = "",
        *,
        detail: bool = False,
        limit: int | None = None,
    ) -> DuckDBPyRelation:
        """(kept columns, row, feature, value, class, contribution), by input column.

        Summed by row and class, the contributions are scores whose softmax is `predict_proba`.
        `detail` lists rules and other features singly, and `limit` stops after so many rows.
        """
        with self._stored.session() as session:
            scoring = self._scoring(session, {"source": source, "limit": limit})
            kept = as_names(keep or ())
            query = explanation_query(scoring.scorer, scoring.rows, kept, prefix, bool(detail))
            return session.relation(query)

    @suggesting_keywords
    def evaluate(
        self,
        source: Any,
        weight: str | None = None,
        *,
        positive: Any = None,
        threshold: float | None = None,
        min_probability: float | None = None,
        min_margin: float | None = None,
        costs: Costs | None = None,
        priors: Priors | None = None,
    ) -> Evaluation:
        """Metrics on the rows that have a label, each counted `weight` times if that is named."""
        options = dict(locals())
        with self._stored.session() as session:
            _log.info("Evaluating")
            scoring = self._scoring(session, options, labelled=True)
            found = evaluate(session, scoring, weight_of(scoring, weight), positive)
            self._warn(session, scoring)
            return found

    @suggesting_keywords
    def curve(
        self,
        source: Any,
        weight: str | None = None,
        *,
        positive: Any = None,
        priors: Priors | None = None,
    ) -> DuckDBPyRelation:
        """(threshold, flagged, precision, recall, false_positive_rate, lift), highest first."""
        with self._stored.session() as session:
            scoring = self._scoring(session, {"source": source, "priors": priors}, labelled=True)
            return session.relation(curve_query(scoring, weight_of(scoring, weight), positive))

    @suggesting_keywords
    def threshold(
        self,
        source: Any,
        weight: str | None = None,
        *,
        positive: Any = None,
        precision: float | None = None,
        recall: float | None = None,
        flagged: float | None = None,
        priors: Priors | None = None,
    ) -> Cutoff:
        """The threshold for at least a `precision` or `recall`, or at most so many `flagged`."""
        goal = picked(Goal, locals())
        with self._stored.session() as session:
            scoring = self._scoring(session, {"source": source, "priors": priors}, labelled=True)
            return find_cutoff(session, scoring, weight_of(scoring, weight), positive, goal)

    def drift(self, source: Any) -> DuckDBPyRelation:
        """(feature, missing, unseen, out_of_range, psi, drifted) for each input column.

        It compares the rows, which need no labels, with those that the model learnt.
        """
        with self._stored.session() as session:
            scorer, rows = self._stored.open_rows(session, source)
            return session.relation(watching.drift(self._stored, scorer, rows))

    def update(self, source: Any, batch: str | None = None) -> "Model":
        """Learn from more rows. A `batch` id that was applied before is skipped."""
        revising.update(self._stored, TrainingRows(source), batch)
        return self

    def forget(self, source: Any, batch: str | None = None) -> "Model":
        """Take rows out again. They must be given as they were learnt."""
        revising.forget(self._stored, TrainingRows(source), batch)
        return self

    def merge(self, other: "Model | str", batch: str | None = None) -> "Model":
        """Add the counts of another model with the same plan, which is left as it is."""
        revising.merge(self._stored, other, batch)
        return self

    def copy(self, name: str, *, replace: bool = False, database: str | None = None) -> "Model":
        """A second model with the same counts and history, beside this one or in `database`."""
        return Model(copying.copy(self._stored, name, replace, database))

    def rename(self, name: str, *, replace: bool = False) -> "Model":
        """Move the model to another name, in one transaction. This object follows it."""
        self._stored = copying.rename(self._stored, name, replace)
        return self

    def describe(self, *, detail: bool = False, min_rows: int = MIN_ROWS) -> Description:
        """Classes, columns, the strongest rules, what was left out and why, warnings and history.

        `detail` lists features singly, and more rules. `min_rows` is for its notebook view.
        """
        with self._stored.session() as session:
            return describe(session, self._stored, bool(detail), min_rows)

    def report(
        self,
        path: PathLike,
        source: Any = None,
        *,
        positive: Any = None,
        threshold: float | None = None,
        overwrite: bool = False,
        min_rows: int = MIN_ROWS,
    ) -> None:
        """Write one self-contained HTML page, with the drift of `source` and the metrics on it.

        It quotes nothing that fewer than `min_rows` training rows stand behind.
        """
        from nbsql.report import write_report

        decision = {"positive": positive, "threshold": threshold}
        write_report(self, path, source, overwrite=overwrite, min_rows=min_rows, **decision)

    def export(
        self,
        path: PathLike,
        *,
        overwrite: bool = False,
        dialect: str = "duckdb",
        source: str | None = None,
    ) -> None:
        """Write the model as one file of data, or as a standalone script if `path` ends in .sql.

        A script in the `dialect` "postgres" or "sqlite" makes a view that scores `source`, a
        table or view in that database.
        """
        export(self._stored, path, overwrite, dialect, source)

    def conditionals(self) -> DuckDBPyRelation:
        """(feature, value, class, n, probability): each feature's distribution in each class."""
        return self._view(ModelTables.conditionals)

    def importance(self, by_value: bool = False, *, detail: bool = False) -> DuckDBPyRelation:
        """Input columns, or their single values and words, strongest first.

        `detail` lists rules and other features singly.
        """
        if by_value:
            return self._view(lambda own: (own if detail else own.by_topic()).value_importance())
        with self._stored.session() as session:
            return session.relation(listed(importance(session, self._stored, bool(detail))))

    def telling_values(self, most: int = 10) -> DuckDBPyRelation:
        """(class, feature, value, times_as_likely, score): what speaks most for each class."""
        most = check_whole("most", most, 1)
        return self._view(lambda tables: tables.by_topic().telling_values(most))

    def _predict(self, options: Mapping[str, Any]) -> DuckDBPyRelation:
        with self._stored.session() as session:
            _log.info("Predicting")
            scoring = self._scoring(session, options)
            query = prediction_query(scoring, picked(Outputs, options))
            if options.get("warn"):
                self._warn(session, scoring)
            return session.relation(query)

    def _scoring(
        self, session: Session, options: Mapping[str, Any], labelled: bool = False
    ) -> Scoring:
        scorer, rows = self._stored.open_rows(session, options["source"], labelled=labelled)
        if (limit := options.get("limit")) is not None:
            rows = rows.first(check_whole("limit", limit, 0))
        return Scoring(scorer, rows, picked(Decision, options).as_sql(scorer.classes))

    def _warn(self, session: Session, scoring: Scoring) -> None:
        watching.warn_of_strange_columns(session, self._stored, scoring.scorer, scoring.rows)

    def _view(self, query: Callable[[ModelTables], Sql]) -> DuckDBPyRelation:
        with self._stored.session() as session:
            return session.relation(query(self._stored.inspected))
