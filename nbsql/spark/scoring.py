"""Scoring on executors. Only the features go to Python, and only the outputs come back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import duckdb
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from nbsql.checks import picked
from nbsql.scoring import Decision, Input, Scorer
from nbsql.scoring.inputs import check_free
from nbsql.scoring.prediction import Outputs, prediction_query
from nbsql.scoring.scores import Scoring
from nbsql.sources import Source
from nbsql.spark.cluster import shipped
from nbsql.spark.frames import Frame
from nbsql.spark.worker import Workspace, fetch, gathered
from nbsql.sql import Column, Session, Sql, Template, identifier
from nbsql.storage import StoredModel

_sql = Template("spark/worker")

_BATCH = "nb__batch"

# Spark queues whole rows until their outputs return, and an output may list every class.
_BATCH_ROWS = 250_000
_BATCH_SCORES = 5_000_000

_LABEL_TYPES_IN_SPARK = {
    **dict.fromkeys(("UUID", "TIME"), "VARCHAR"),
    **dict.fromkeys(("UTINYINT", "USMALLINT", "UINTEGER"), "BIGINT"),
    **dict.fromkeys(("UBIGINT", "HUGEINT", "UHUGEINT"), "DECIMAL(38,0)"),
    **dict.fromkeys(("TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"), "TIMESTAMP"),
}


def scored(stored: StoredModel, dataframe: DataFrame, options: Mapping[str, Any]) -> DataFrame:
    """The frame's columns and the outputs. No job runs."""
    with stored.session() as session, session.transaction():
        frame = Frame.of(session, dataframe)
        scorer, tables = portable(_with_spark_labels(stored.scorer(session)))
        workspace = Workspace.of(session, tables)
    whole = Input.of(Source(identifier(_BATCH), frame.columns))
    # A model of priors alone reads nothing, but its batches still need a length.
    needed = [frame.find(column.name) for column in scorer.columns] or [frame.columns[0]]
    names = [column.name for column in needed]
    rows = Input.of(Source(identifier(_BATCH), tuple(needed)))
    scoring = Scoring(scorer, rows, picked(Decision, options).as_sql(scorer.classes))
    query = _sql.outputs(prediction_query(scoring, picked(Outputs, options)), names)
    task = _Score(query, names, min(_BATCH_ROWS, _BATCH_SCORES // len(scorer.classes)), workspace)
    run = shipped(task)
    with task.con:
        schema = from_arrow_schema(task.score(frame.empty(names)).schema, prefer_timestamp_ntz=True)
    check_free(schema.names, whole.names)
    return frame.extended(names, run, schema)


def portable(scorer: Scorer) -> tuple[Scorer, dict[str, Sql]]:
    """A scorer that finds its tables in a workspace, and the relations to put there."""
    names = ["log_probabilities"] if scorer.large else []
    renamed = replace(scorer, tables={name: identifier(name) for name in names})
    return renamed, {name: scorer.tables[name] for name in names}


def _with_spark_labels(scorer: Scorer) -> Scorer:
    """A model that was fitted elsewhere may have labels of a type that Spark lacks."""
    target = scorer.classes.target
    held_as = "VARCHAR" if target.family == "enum" else _LABEL_TYPES_IN_SPARK.get(target.type)
    classes = replace(scorer.classes, target=Column(target.name, held_as or target.type))
    return replace(scorer, classes=classes)


@dataclass(frozen=True)
class _Score:
    """A task that turns columns of features into a struct of outputs."""

    query: Sql
    names: list[str]
    most_rows: int
    workspace: Workspace

    @cached_property
    def con(self) -> duckdb.DuckDBPyConnection:
        return self.workspace.connect()

    def score(self, batch: pa.Table) -> pa.Table:
        self.con.register(_BATCH, batch)
        try:
            return fetch(Session(self.con), self.query)
        finally:
            self.con.unregister(_BATCH)

    def __call__(self, inputs: Iterator[Any]) -> Iterator[pa.StructArray]:
        # Spark passes a lone column bare, and several as a tuple.
        columns = (list(each) if isinstance(each, tuple) else [each] for each in inputs)
        batches = (pa.record_batch(arrays, names=self.names) for arrays in columns)
        for batch in gathered(batches, self.most_rows):
            for outputs in self.score(batch).to_batches():
                yield outputs.to_struct_array()
