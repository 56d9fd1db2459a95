"""A stored model, as Python sees it."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from importlib import import_module
from os import PathLike
from typing import Any

from duckdb import DuckDBPyRelation

from nbsql.checks import as_names, build, check_whole
from nbsql.data import Statistics
from nbsql.description import Description, ModelTables, describe
from nbsql.errors import ModelError, OptionError
from nbsql.learning import revising
from nbsql.planning import Plan
from nbsql.planning.census import checked_weight
from nbsql.scoring import Decision, Input, Scorer, build_scorer
from nbsql.scoring.evaluation import Evaluation, evaluation_query, run_evaluation
from nbsql.scoring.explanation import explanation_query
from nbsql.scoring.prediction import Outputs, prediction_query
from nbsql.scoring.single import Prediction, SingleScorer
from nbsql.sources import Source, open_source
from nbsql.sql import Column, Session, Sql, find_column
from nbsql.storage import Event, Home, Record, read_record, save, stored_scorer
from nbsql.storage.record import read_stamp
from nbsql.storage.transfer import bring
from nbsql.storage.writing import check_writable

_log = logging.getLogger("nbsql")

_MOST_SINGLE_SCORERS = 16

Revision = tuple[Plan, Statistics, int, int]
"""A model's next plan and statistics, and the labelled and unlabelled rows that made them."""


class Model:
    """Made by `nbsql.fit` or `nbsql.load`. It follows the stored model, whoever changes that.

    A source is a table or view name, a query, a file or glob, a relation or a data frame.
    """

    record: Record
    _scorer: Scorer | None
    _singles: dict[frozenset[str], SingleScorer]

    def __init__(self, con: Any, home: Home, record: Record, scorer: Scorer | None = None) -> None:
        self.con = con
        self.home = home
        self._adopt(record, scorer)

    def __repr__(self) -> str:
        plan = self.plan
        return (
            f"<nbsql.Model {self.name!r}: {plan.method}, {plan.target.name!r} from "
            f"{len(plan.columns)} columns, {self.record.rows:,} rows>"
        )

    def _repr_html_(self) -> str:
        return self.describe()._repr_html_()

    @property
    def name(self) -> str:
        return self.home.name

    @property
    def plan(self) -> Plan:
        """The target, features, kinds and options."""
        return self.record.plan

    @property
    def classes(self) -> list[Any]:
        """The labels, sorted."""
        with self.session() as session:
            classes = self.scorer(session).classes
        return [classes.labels[place - 1] for place in classes.in_label_order]

    def predict(self, source: Any, **options: Any) -> DuckDBPyRelation:
        """The source's columns, then `prediction` and `probability`: lazy, and in input order.

        The options are those of `Decision` and `Outputs`.
        """
        with self.session() as session:
            rows = open_source(session, source, self.plan.columns)
            return session.relation(self.prediction_query(session, rows, options))

    def predict_proba(self, source: Any, **options: Any) -> DuckDBPyRelation:
        """As `predict`, with a MAP of every class's probability in `probabilities`."""
        return self.predict(source, **{**options, "probabilities": True})

    def predict_one(self, values: Mapping[str, Any], **decision: Any) -> Prediction:
        """Score one row. A feature that is not given adds nothing; None is a missing value."""
        if not hasattr(values, "items"):
            raise OptionError(f"predict_one takes a dict of values, not {type(values).__name__}.")
        with self.session() as session:
            rules = build(Decision, decision).rules(self.scorer(session).classes)
            named = self.by_training_name(values)
            absent = self.plan.columns_with_telling_gaps.difference(named)
            return self._single_scorer(session, absent).predict(session, named, rules)

    def explain(self, source: Any, keep: Sequence[str] = (), prefix: str = "") -> DuckDBPyRelation:
        """(kept columns, row, feature, value, class, contribution).

        Summed by row and class, the contributions are scores whose softmax is `predict_proba`.
        """
        with self.session() as session:
            rows = Input.of(open_source(session, source, self.plan.columns))
            query = explanation_query(self.scorer(session), rows, as_names(keep or ()), prefix)
            return session.relation(query)

    def evaluate(self, source: Any, weight: str | None = None, **decision: Any) -> Evaluation:
        """Metrics on the rows that have a label, each counted `weight` times if that is named."""
        with self.session() as session:
            _log.info("Evaluating")
            scorer = self.scorer(session)
            rules = build(Decision, decision).rules(scorer.classes)
            rows = open_source(session, source, [self.plan.target, *self.plan.columns])
            counts_as = checked_weight(rows, weight) if weight else None
            return run_evaluation(
                session, evaluation_query(scorer, Input.of(rows), rules, counts_as)
            )

    def update(self, source: Any, batch: str | None = None) -> "Model":
        """Learn from more rows. A `batch` id that was applied before is skipped."""

        def revise(session: Session, plan: Plan, stored: Statistics) -> Revision:
            census = revising.open_batch(session, source, plan, stored)
            grown = revising.learn_more(session, census, plan, stored)
            return plan, grown, census.labelled.size, census.unlabelled.size

        return self.revise("update", batch, revise)

    def forget(self, source: Any, batch: str | None = None) -> "Model":
        """Take rows out again. They must be given as they were learnt."""

        def revise(session: Session, plan: Plan, stored: Statistics) -> Revision:
            census = revising.open_batch(session, source, plan, stored)
            plan, rest = revising.unlearn(session, census, plan, stored)
            return plan, rest, census.labelled.size, census.unlabelled.size

        return self.revise("forget", batch, revise)

    def merge(self, other: "Model | str", batch: str | None = None) -> "Model":
        """Add the counts of another model with the same plan, which is left as it is."""

        def revise(session: Session, plan: Plan, stored: Statistics) -> Revision:
            record, theirs = borrow(session, other, self.home)
            if record.stamp == self.record.stamp:
                raise ModelError("Cannot merge a model with itself: every row would count twice.")
            merged = revising.merge_statistics(session, plan, stored, record.plan, theirs)
            return plan, merged, record.rows, 0

        return self.revise("merge", batch, revise)

    def describe(self) -> Description:
        """Classes, features, what was left out and why, warnings and history."""
        with self.session() as session:
            return describe(session, self.name, self.record, self.tables)

    def report(
        self, path: str | PathLike[str], source: Any = None, *, overwrite: bool = False
    ) -> None:
        """Write one self-contained HTML page, with metrics if `source` has labelled rows."""
        import_module("nbsql.report").write_report(self, path, source, overwrite=overwrite)

    def export(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write the model as one file of data, or as a standalone script if `path` ends in .sql."""
        import_module("nbsql.portable").export_model(self, path, overwrite=overwrite)

    def conditionals(self) -> DuckDBPyRelation:
        """(feature, value, class, n, probability): each feature's distribution in each class."""
        return self._view(ModelTables.conditionals)

    def importance(self, by_value: bool = False) -> DuckDBPyRelation:
        """Features, or their single values and words, strongest first."""
        return self._view(lambda tables: tables.importance(by_value))

    def telling_values(self, most: int = 10) -> DuckDBPyRelation:
        """(class, feature, value, times_as_likely, score): what speaks most for each class."""
        return self._view(lambda tables: tables.telling_values(check_whole("most", most, 1)))

    # What follows serves the other interfaces: the CLI, the report, scikit-learn and Spark.

    @property
    def tables(self) -> ModelTables:
        return ModelTables(self.plan, self.home.statistics)

    @contextmanager
    def session(self) -> Iterator[Session]:
        """A session in which this object agrees with the stored model."""
        with Session(self.con) as session:
            if read_stamp(session, self.home) != self.record.stamp:
                self._adopt(read_record(session, self.home))
            yield session

    def scorer(self, session: Session, absent: frozenset[str] = frozenset()) -> Scorer:
        """`absent` columns must add nothing, even where a gap in them would."""
        if telling := absent & self.plan.columns_with_telling_gaps:
            return build_scorer(session, self.plan.ignoring(telling), self.home.statistics)
        if self._scorer is None:
            with session.transaction():  # One snapshot, even if another thread commits meanwhile.
                if read_stamp(session, self.home) != self.record.stamp:
                    self._adopt(read_record(session, self.home))
                self._scorer = stored_scorer(session, self.home, self.record)
        return self._scorer

    def prediction_query(self, session: Session, rows: Source, options: Mapping[str, Any]) -> Sql:
        scorer = self.scorer(session, rows.absent)
        deciding = {field.name for field in fields(Decision)}
        decision = Decision(**{name: options[name] for name in options if name in deciding})
        outputs = build(Outputs, {n: options[n] for n in options if n not in deciding}, deciding)
        return prediction_query(scorer, Input.of(rows), decision.rules(scorer.classes), outputs)

    def by_training_name(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Values keyed as the model spells its columns. An unknown name is an error."""
        plan = self.plan
        unused = [*plan.left_out, plan.target.name, *([plan.weight] if plan.weight else [])]
        known = [*plan.columns, *(Column(name, "") for name in unused)]
        return {find_column(known, n, "feature", "model").name: v for n, v in values.items()}

    def revise(
        self,
        operation: str,
        batch: str | None,
        make_revision: Callable[[Session, Plan, Statistics], Revision],
    ) -> "Model":
        """Replace the stored model by a revision of it, once per batch id, all or nothing."""
        batch = None if batch is None else str(batch)
        if batch == "":
            raise OptionError("A batch id cannot be empty.")
        with Session(self.con) as session:
            with session.transaction():
                self._adopt(read_record(session, self.home))
                history = self.record.history
                if batch and any((e.operation, e.batch) == (operation, batch) for e in history):
                    _log.warning(
                        "Batch %r was applied before, so this %s is skipped.", batch, operation
                    )
                    return self
                check_writable(session, self.home, replacing=True)
                plan, statistics, rows, unlabelled = make_revision(
                    session, self.plan, self.home.statistics
                )
                event = Event.now(operation, rows, unlabelled, batch)
                saved = save(session, self.home, plan, statistics, [*history, event])
            self._adopt(*saved)
        return self

    def _adopt(self, record: Record, scorer: Scorer | None = None) -> None:
        self.record = record
        self._scorer = scorer
        self._singles = {}

    def _single_scorer(self, session: Session, absent: frozenset[str]) -> SingleScorer:
        if absent not in self._singles:
            scorer = self.scorer(session, absent)
            if absent and (scorer.kept or len(self._singles) >= _MOST_SINGLE_SCORERS):
                return SingleScorer(scorer)  # Its tables would not outlive the session.
            self._singles[absent] = SingleScorer(scorer)
        return self._singles[absent]

    def _view(self, query: Callable[[ModelTables], Sql]) -> DuckDBPyRelation:
        with self.session() as session:
            return session.relation(query(self.tables))


def borrow(session: Session, other: "Model | str", beside: Home) -> tuple[Record, Statistics]:
    """Another model's record and statistics, readable in this session wherever they are stored."""
    if isinstance(other, str):
        home = Home.of(session, other, beside.database)
    elif not isinstance(other, Model):
        raise OptionError(f"Expected a model or a model's name, not {type(other).__name__}.")
    elif other.con is session.con:
        home = other.home
    else:
        with Session(other.con) as theirs, theirs.transaction():
            record = read_record(theirs, other.home)
            return record, bring(theirs, other.home.statistics, session, record.plan.target)
    return read_record(session, home), home.statistics
