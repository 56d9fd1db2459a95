"""Counting all the rows: the one counter, run on every batch."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa

from nbsql.counting import count
from nbsql.data import Statistics, label_type
from nbsql.kinds import Feature
from nbsql.planning import Census
from nbsql.spark.partials import summed, with_totals
from nbsql.spark.training import Reader, Training
from nbsql.spark.worker import Workspace
from nbsql.sql import Session, Sql, identifier

_log = logging.getLogger("nbsql")

IDF = "nb__idf"
"""What executors call their copy of the IDF table."""


@dataclass(frozen=True)
class Counted:
    """The statistics of the labelled rows, and how many rows have a label and have none."""

    statistics: Statistics
    labelled: int
    unlabelled: int

    def census(self, sample: Census) -> Census:
        """A sample's census with the sizes and classes of all the rows, for checking them."""
        return Census(
            replace(sample.labelled, size=self.labelled),
            replace(sample.unlabelled, size=self.unlabelled),
            self.statistics.classes,
            sample.labelled.session.count(self.statistics.classes),
        )


def count_rows(
    session: Session, training: Training, features: Sequence[Feature], idf: Sql
) -> Counted:
    """One pass over the columns that the features read."""
    _log.info("Counting on Spark")
    training = training.reading(list(dict.fromkeys(c for each in features for c in each.columns)))
    statistics, totals = summed(
        session,
        training.rows,
        partial(_count_batch, training.reader, features),
        Workspace.of(session, {IDF: idf}),
        label_type(training.reader.target),
    )
    labelled, unlabelled = (int(totals.get(name, 0)) for name in ("labelled", "unlabelled"))
    return Counted(replace(statistics, idf=idf), labelled, unlabelled)


def _count_batch(
    reader: Reader, features: Sequence[Feature], session: Session, batch: pa.Table
) -> Statistics:
    census = reader.open(session, batch)
    statistics = count(census.labelled, features, identifier(IDF), census.classes)
    return with_totals(statistics, labelled=census.labelled.size, unlabelled=census.unlabelled.size)
