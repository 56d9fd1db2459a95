"""scikit-learn's inputs as Arrow data, which DuckDB reads in place."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.validation import column_or_1d

from nbsql.errors import DataError, OptionError

SPARSE_COLUMN = "x"

# DuckDB gives each thread one batch at a time.
_BATCH_ROWS = 61_440

# A block this small stays in the processor's cache while it is transposed.
_BLOCK_CELLS = 16_384


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def column_names(X: Any) -> list[str] | None:
    """A data frame's names, if all are text."""
    names = X.column_names if isinstance(X, pa.Table) else list(getattr(X, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def name_of(column: Any, names: Sequence[str]) -> str:
    """A column that was given by name or by position."""
    if isinstance(column, str):
        return column
    if column not in range(-len(names), len(names)):
        raise OptionError(f"There is no column {column!r}: X has {len(names)} columns.")
    return names[int(column)]


def by_name(columns: Any, names: Sequence[str]) -> list[str] | None:
    """The same for one column or several."""
    if columns is None:
        return None
    given = [columns] if isinstance(columns, str | Integral) else columns
    return [name_of(column, names) for column in given]


def as_table(X: Any, names: Sequence[str]) -> pa.Table:
    """A data frame, 2-D array or CSR matrix. The matrix becomes one map of column to count."""
    if sparse.issparse(X):
        columns = [_sparse_rows(X)]
    elif is_frame(X):
        columns = _frame_columns(X)
    else:
        columns = list(map(pa.array, _column_major(X).T))
    return pa.table(columns, names=list(names))


def in_batches(table: pa.Table) -> pa.Table:
    """The same memory, cut up so that several threads can read it."""
    return pa.Table.from_batches(table.to_batches(_BATCH_ROWS), table.schema)


def as_labels(y: Any, unlabelled_allowed: bool) -> tuple[pa.Array, NDArray[Any]]:
    """The labels, NULL where a row has none, and the sorted classes."""
    if y is None:
        raise DataError("This classifier requires y to be passed, but the target y is None.")
    # NumPy would turn each string of a series into a Python object.
    is_series = type(y).__name__ == "Series" and not unlabelled_allowed
    y = y if is_series else column_or_1d(y, warn=True)
    mask = y == -1 if unlabelled_allowed and y.dtype.kind in "ifO" else None
    try:
        labels = (
            y.to_arrow() if hasattr(y, "to_arrow") else pa.array(y, mask=mask, from_pandas=True)
        )
    except pa.ArrowException as error:
        raise DataError(f"Unknown label type: y must hold one kind of label. {error}") from error
    if pa.types.is_dictionary(labels.type):
        labels = labels.cast(labels.type.value_type)
    if labels.null_count and not unlabelled_allowed:
        raise DataError("y contains NaN or None. Drop those rows, or give semi_supervised=True.")
    classes = np.sort(labels.unique().drop_null().to_numpy(zero_copy_only=False))
    if (
        classes.dtype.kind == "f"
        and not (np.isfinite(classes) & (classes == classes.round())).all()
    ):
        raise DataError("Unknown label type: continuous. A classifier needs classes in y.")
    return labels, classes if is_series else classes.astype(y.dtype)


def as_weights(sample_weight: Any, rows: int) -> pa.Array:
    weights = np.asarray(sample_weight, dtype=np.float64)
    if not weights.ndim:
        weights = np.full(rows, weights)
    if weights.shape != (rows,):
        raise DataError(f"sample_weight has shape {weights.shape}, but X has {rows:,} rows.")
    if not weights.any():
        raise DataError("sample_weight is zero throughout: there are no rows to learn from.")
    return pa.array(weights)


def _column_major(X: NDArray[Any]) -> NDArray[Any]:
    readable = X.dtype.isnative and X.dtype not in (np.float16, np.longdouble)
    if X.flags.f_contiguous and readable:
        return X
    copy = np.empty(X.shape, X.dtype if readable else np.float64, order="F")
    step = max(64, _BLOCK_CELLS // X.shape[1])
    for start in range(0, len(X), step):
        copy[start : start + step] = X[start : start + step]
    return copy


def _sparse_rows(X: Any) -> pa.LargeListArray:
    """In the type `SPARSE_ROW`."""
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    fields = X.indices.astype(np.int64, copy=False), X.data.astype(np.float64, copy=False)
    entries = pa.StructArray.from_arrays(fields, ["nb__key", "nb__value"])
    return pa.LargeListArray.from_arrays(X.indptr.astype(np.int64, copy=False), entries)


def _frame_columns(frame: Any) -> list[Any]:
    if not len(frame) or not len(frame.columns):
        raise DataError(f"X has no rows or no columns: its shape is {frame.shape}.")
    if hasattr(frame, "iloc"):
        columns = [_from_pandas(name, series) for name, series in frame.items()]
    else:
        columns = (frame.to_arrow() if hasattr(frame, "to_arrow") else frame).columns
    return list(map(_levels_as_text, columns))


def _from_pandas(name: Any, series: Any) -> Any:
    try:
        # A float's NaN is missing as it is, so there is no need to look for it.
        return pa.array(series, from_pandas=series.dtype.kind != "f")
    except (pa.ArrowException, TypeError) as error:
        raise DataError(f"Column {name!r} must hold one type of value. {error}") from error


def _levels_as_text(column: Any) -> Any:
    """A categorical column of numbers would otherwise be read as measurements."""
    if pa.types.is_dictionary(column.type):
        return column.cast(pa.dictionary(column.type.index_type, pa.string()))
    return column
