"""The rows to learn from, spread over a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, functions

from nbsql.data import label_type
from nbsql.errors import SourceError
from nbsql.planning import Census, take_census
from nbsql.planning.census import check_weights
from nbsql.sources import open_source
from nbsql.spark.frames import Frame
from nbsql.sql import Column, Session


@dataclass(frozen=True)
class Reader:
    """Opens an Arrow batch as examples, on the driver or on an executor."""

    target: Column
    columns: Sequence[Column]
    weight: str | None
    known_labels: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """The batch's columns, in order."""
        names = [column.name for column in (self.target, *self.columns)]
        return list(dict.fromkeys([*names, self.weight] if self.weight else names))

    def open(self, session: Session, batch: pa.Table) -> Census:
        source = open_source(session, batch.rename_columns(self.names))
        return take_census(
            session, source, self.target, self.columns, self.weight, self.known_labels
        )


@dataclass(frozen=True)
class Training:
    """A frame and how to read it."""

    frame: Frame
    reader: Reader

    @property
    def rows(self) -> DataFrame:
        """The columns that the reader expects, and no others."""
        return self.frame.only(self.reader.names)

    def reading(self, columns: Sequence[Column]) -> "Training":
        """The same rows with other feature columns."""
        return replace(self, reader=replace(self.reader, columns=columns))

    @cached_property
    def labelled(self) -> "Training":
        """The rows that have a label and a weight above zero."""
        target = self.frame.find(self.reader.target.name, "target")
        label = self.frame.cell(target.name)
        kept = label.isNotNull()
        if target.type in ("FLOAT", "DOUBLE"):
            kept &= ~functions.isnan(label)
        if self.reader.weight:
            kept &= self._weight(self.reader.weight) > 0
        return replace(self, frame=replace(self.frame, rows=self.frame.rows.where(kept)))

    def check(self) -> None:
        """Refuse a stream, a useless target or bad weights, before the costly passes."""
        if self.frame.rows.isStreaming:
            raise SourceError("Cannot learn from a stream at once. Call update in foreachBatch.")
        label_type(self.frame.find(self.reader.target.name, "target"))
        if not (name := self.reader.weight):
            return
        weight = self._weight(name)
        bad = self.frame.rows.where(weight.isNull() | ~weight.between(0, 1e308))
        check_weights(name, bad.count())

    def sample(self, session: Session, size: int, seed: int) -> Census:
        """About `size` labelled rows from all partitions, the same on every run."""
        rows = self.labelled.rows
        share = size / max(rows.count(), size)
        return self.reader.open(session, rows.sample(fraction=share, seed=seed).toArrow())

    def first(self, session: Session, size: int) -> Census:
        """Some labelled rows, found without a full scan. They are no sample."""
        return self.reader.open(session, self.labelled.rows.limit(size).toArrow())

    def _weight(self, name: str) -> Any:
        return self.frame.cell(name, "weight column").try_cast("double")
