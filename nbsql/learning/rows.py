"""Rows to learn from. Spark and the estimator differ from a connection only in these methods."""

import logging
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from nbsql.counting import count
from nbsql.data import Statistics, WeightedRows
from nbsql.kinds import Feature
from nbsql.learning.em import Expectation, expect
from nbsql.planning import FitOptions, Plan, Roles, TrainingSet
from nbsql.planning.profile import ConstantFinder
from nbsql.scoring import Scorer
from nbsql.sources import Source, open_source
from nbsql.sql import Column, Session, Sql

_log = logging.getLogger("nbsql")


class Counted(NamedTuple):
    """The statistics of the labelled rows, and how many rows have a label and have none."""

    statistics: Statistics
    labelled: int
    unlabelled: int


class TrainingRows:
    """A source that the connection reads itself. Call `open`, then `select`, then the others."""

    find_constants: ConstantFinder | None = None
    """Tells constant columns, where the rows for planning cannot."""

    def __init__(self, source: Any) -> None:
        self._given = source

    def open(
        self, session: Session, expected: Sequence[Column] = (), labels: Collection[str] = ()
    ) -> Source:
        """As `open_source`. Only the result's columns may be relied on."""
        _log.info("Reading the rows")
        self.session, self._source = (
            session,
            open_source(session, self._given, expected, labels=labels),
        )
        return self._source

    def select(self, roles: Roles) -> None:
        self.roles, self.whole = roles, roles.read(self.session, self._source)

    def for_planning(self, options: FitOptions) -> tuple[TrainingSet, FitOptions]:
        """The rows or a sample of them, and the options to plan them by."""
        self.whole.check_trainable(self.roles.target)
        return self.whole, options

    def repeating(self, names: Sequence[str]) -> set[str]:
        """Those of the seeming identifiers whose values repeat beyond the rows for planning."""
        return set()

    def adjusted(self, plan: Plan) -> Plan:
        """The plan to count these rows by, and to store."""
        return plan

    def count(self, features: Sequence[Feature], idf: Sql) -> Counted:
        labelled, unlabelled = self.whole.labelled, self.whole.unlabelled
        _log.info("Counting %s rows", f"{labelled.size:,}")
        statistics = count(labelled, features, idf, self.whole.classes)
        return Counted(statistics, labelled.size, unlabelled.size)

    def sample(self, size: int) -> WeightedRows:
        """About that many labelled rows."""
        return self.whole.labelled.sample(size)

    def expect(self, idf: Sql, factor: float, scorer: Scorer) -> Expectation:
        """One round of EM."""
        return expect(self.whole, idf, factor, scorer)
