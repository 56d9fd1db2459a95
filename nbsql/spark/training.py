"""Rows to learn from, spread over a cluster: planned on a sample, and counted where they are."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, functions

from nbsql.counting import count
from nbsql.data import Statistics, WeightedRows, label_type
from nbsql.data.statistics import NO_IDF
from nbsql.errors import SourceError
from nbsql.kinds import Feature, columns_of
from nbsql.learning.em import Expectation, expect
from nbsql.learning.rows import Counted, TrainingRows
from nbsql.planning import FitOptions, Roles, TrainingSet
from nbsql.planning.profile import IDENTIFIER_SHARE, constant_columns
from nbsql.planning.training_set import check_class_count, check_weights
from nbsql.scoring import Scorer
from nbsql.sources import Source
from nbsql.spark.extremes import extreme_rows
from nbsql.spark.frames import Frame
from nbsql.spark.partials import summed, with_totals
from nbsql.spark.scoring import portable
from nbsql.spark.worker import Workspace, read_batch
from nbsql.sql import Column, Session, Sql, identifier

_log = logging.getLogger("nbsql")

_IDF = "nb__idf_table"

_SAMPLE_ROWS = 100_000
_SAMPLE_CELLS = 10_000_000
_ROWS_TO_TELL_PROSE = 10_000
_ROWS_TO_SCREEN = 2_000
_MANY_CLASSES = 100


class SparkRows(TrainingRows):
    def __init__(self, dataframe: DataFrame, sample_rows: int | None = None, seed: int = 0) -> None:
        super().__init__(dataframe)
        self._sample_rows, self._seed = sample_rows, seed
        self._planned_on: TrainingSet | None = None

    def open(
        self, session: Session, expected: Sequence[Column] = (), labels: Collection[str] = ()
    ) -> Source:
        self.session, self._frame = session, Frame.of(session, self._given)
        return Source(Sql(), self._frame.columns, doubts=self._frame.ambiguous)

    def select(self, roles: Roles) -> None:
        """Refuse a stream, a useless target or bad weights, before the costly passes."""
        self.roles, frame = roles, self._frame
        if frame.rows.isStreaming:
            raise SourceError("Cannot learn from a stream at once. Call update in foreachBatch.")
        label_type(frame.find(roles.target.name, "target"))
        if roles.weight:
            weight = self._weight(roles.weight)
            bad = frame.rows.where(weight.isNull() | ~weight.between(0, 1e308))
            check_weights(roles.weight, bad.count())
        read_batch(self.session, roles, frame.empty(roles.names))

    def for_planning(self, options: FitOptions) -> tuple[TrainingSet, FitOptions]:
        """Fewer rows if they are wide, or if little is measured on them."""
        self.find_constants = partial(self._constant_columns, gaps_vary=options.method == "auto")
        most = _SAMPLE_CELLS // (len(self.roles.columns) + 1)
        if self._sample_rows or options.method != "classic" or options.kinds:
            sample = self._draw(self._sample_rows or min(_SAMPLE_ROWS, most))
        elif any(column.family == "text" for column in self.roles.columns):
            sample = self._draw(min(_ROWS_TO_TELL_PROSE, most))
        else:  # The types settle the kinds, and what these rows suggest is checked on them all.
            rows = self._labelled.only(self.roles.names).limit(min(_ROWS_TO_SCREEN, most))
            sample = read_batch(self.session, self.roles, rows.toArrow())
        self._planned_on = sample
        if sample.class_count > _MANY_CLASSES:
            # Counting a target that is all different numbers would bring every row to the driver.
            distinct = functions.count_distinct(self._frame.cell(self.roles.target.name))
            check_class_count(self.roles.target, self._labelled.rows.agg(distinct).collect()[0][0])
        if (
            sample.class_count > 1
            and options.method == "classic"
            and isinstance(options.priors, str)
        ):
            return sample, options  # A class that the sample lacks would not change the plan.
        return replace(sample, classes=self.count((), NO_IDF).statistics.classes), options

    def repeating(self, names: Sequence[str]) -> set[str]:
        """Customers may all differ in a sample of their orders."""
        if not names:
            return set()
        cells = map(self._frame.cell, names)
        shares = (functions.count_distinct(cell) / functions.count(cell) for cell in cells)
        [found] = self._labelled.rows.agg(*shares).collect()
        return {name for name, share in zip(names, found, strict=True) if share < IDENTIFIER_SHARE}

    def count(self, features: Sequence[Feature], idf: Sql) -> Counted:
        """One pass over the columns that the features read."""
        _log.info("Counting on Spark")
        roles = self._reading(features)
        statistics, totals = self._summed(roles, partial(_count, roles, features), {_IDF: idf})
        labelled, unlabelled = (int(totals.get(name, 0)) for name in ("labelled", "unlabelled"))
        if sample := self._planned_on:
            TrainingSet(
                replace(sample.labelled, size=labelled),
                replace(sample.unlabelled, size=unlabelled),
                statistics.classes,
                self.session.count(statistics.classes),
            ).check_trainable(roles.target)
        return Counted(replace(statistics, idf=idf), labelled, unlabelled)

    def sample(self, size: int) -> WeightedRows:
        return self._draw(size).labelled

    def expect(self, idf: Sql, factor: float, scorer: Scorer) -> Expectation:
        roles, (scorer, tables) = self._reading(scorer.features), portable(scorer)
        measure = partial(_expect, roles, factor, scorer)
        guessed, totals = self._summed(roles, measure, {_IDF: idf, **tables})
        return guessed, totals.get("likelihood", 0.0)

    @cached_property
    def _labelled(self) -> Frame:
        """The rows that have a label and a weight above zero."""
        target = self._frame.find(self.roles.target.name, "target")
        label = self._frame.cell(target.name)
        kept = label.isNotNull()
        if target.type in ("FLOAT", "DOUBLE"):
            kept &= ~functions.isnan(label)
        if self.roles.weight:
            kept &= self._weight(self.roles.weight) > 0
        return replace(self._frame, rows=self._frame.rows.where(kept))

    def _draw(self, size: int) -> TrainingSet:
        """About `size` labelled rows from all partitions, the same on every run."""
        rows = self._labelled.only(self.roles.names)
        drawn = rows.sample(fraction=size / max(rows.count(), size), seed=self._seed)
        return read_batch(self.session, self.roles, drawn.toArrow())

    def _constant_columns(self, columns: Sequence[Column], gaps_vary: bool) -> dict[str, str]:
        roles = replace(self.roles, columns=columns)
        extremes = extreme_rows(self.session, self._labelled.only(roles.names), roles)
        return constant_columns(extremes, extremes.columns, gaps_vary=gaps_vary)

    def _reading(self, features: Sequence[Feature]) -> Roles:
        return replace(self.roles, columns=columns_of(features))

    def _summed(self, roles: Roles, measure: Any, tables: dict[str, Sql]) -> tuple[Statistics, Any]:
        rows, workspace = self._frame.only(roles.names), Workspace.of(self.session, tables)
        return summed(self.session, rows, measure, workspace, label_type(roles.target))

    def _weight(self, name: str) -> Any:
        return self._frame.cell(name, "weight column").try_cast("double")


def _count(
    roles: Roles, features: Sequence[Feature], session: Session, batch: pa.Table
) -> Statistics:
    rows = read_batch(session, roles, batch)
    statistics = count(rows.labelled, features, identifier(_IDF), rows.classes)
    return with_totals(statistics, labelled=rows.labelled.size, unlabelled=rows.unlabelled.size)


def _expect(
    roles: Roles, factor: float, scorer: Scorer, session: Session, batch: pa.Table
) -> Statistics:
    guessed, likelihood = expect(
        read_batch(session, roles, batch), identifier(_IDF), factor, scorer
    )
    return with_totals(guessed, likelihood=likelihood)
