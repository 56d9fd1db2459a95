"""The scorer's results as NumPy arrays, written straight into their place."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nbsql.model import Model
from nbsql.scoring.scores import Scoring
from nbsql.sql import Sql, Template
from nbsql.sql.interrupts import interruptible
from nbsql.sql.session import translated_errors
from nbsql.storage import stored_model

_sql = Template("sklearn/estimator")


def predicted_classes(model: Model, rows: pa.Table, classes: NDArray[Any]) -> NDArray[Any]:
    choices, positions = _score(model, rows, classes, _sql.choice)
    labels: NDArray[Any] = classes[positions][choices.to_numpy()]
    return labels


def probabilities(
    model: Model, rows: pa.Table, classes: NDArray[Any], log: bool
) -> NDArray[np.float64]:
    """One column for each of `classes`. One that the model has not met is impossible."""
    lists, positions = _score(
        model, rows, classes, _sql.log_probabilities if log else _sql.probabilities
    )
    result = np.full((len(rows), len(classes)), -np.inf if log else 0.0)
    for start, chunk in _chunks(lists):
        values = chunk.flatten().to_numpy(zero_copy_only=False).reshape(-1, len(positions))
        result[start : start + len(chunk), positions] = values
    return result


def _score(
    model: Model, rows: pa.Table, classes: NDArray[Any], output: Callable[[], Sql]
) -> tuple[pa.ChunkedArray, list[int]]:
    """`output` for each row, and the position in `classes` of each of the scorer's classes."""
    stored = stored_model(model)
    with stored.session() as session:
        scorer, opened = stored.open_rows(session, rows)
        relation = session.relation(_sql.only(Scoring(scorer, opened).chain(), output()))
        with interruptible(session.con), translated_errors():
            column = relation.to_arrow_table().column(0)
    position = {label: index for index, label in enumerate(pa.array(classes).to_pylist())}
    return column, [position[label] for label in scorer.classes.labels]


def _chunks(column: pa.ChunkedArray) -> Iterator[tuple[int, pa.Array]]:
    start = 0
    for chunk in column.chunks:
        yield start, chunk
        start += len(chunk)
