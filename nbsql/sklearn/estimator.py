"""The estimator: scikit-learn's conventions around a model in a private, in-memory database."""

from collections.abc import Mapping, Sequence
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from nbsql.data import Classes
from nbsql.errors import DataError, OptionError, listing
from nbsql.kinds import Kind
from nbsql.learning import fitting, revising
from nbsql.model import Model
from nbsql.planning import FitOptions
from nbsql.planning.planner import unique_name
from nbsql.portable import from_bytes, to_bytes
from nbsql.sklearn import scoring, tables
from nbsql.sklearn.training import Batch
from nbsql.sql import Column, Session, Template
from nbsql.storage import stored_model

_relations = Template("sql/relations")


class NaiveBayesClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Naive Bayes on arrays, sparse matrices and data frames of mixed and text columns.

    The parameters are the options of `nbsql.fit`. Columns go by name or by position, and `kinds`
    may be one kind for them all. `priors` may be a list in the order of `classes_`. With
    `semi_supervised`, a label of -1, None or NaN marks a row that has none.

    After fitting, `model_` is the `nbsql.Model`.
    """

    model_: Model
    classes_: NDArray[Any]

    def __init__(
        self,
        *,
        method: str = "auto",
        kinds: Mapping[Any, str | Kind] | str | Kind | None = None,
        features: Sequence[str | int] | None = None,
        exclude: Sequence[str | int] | None = None,
        alpha: float | None = None,
        smoothing_k: float | None = None,
        zero_probability: float = 0.0,
        variance: str = "sample",
        priors: str | Mapping[Any, float] | Sequence[float] = "empirical",
        semi_supervised: bool = False,
        unlabelled_weight: float = 1.0,
        max_rounds: int = 10,
        interactions: bool = True,
        group: str | int | None = None,
        time: str | int | None = None,
    ) -> None:
        self.method = method
        self.kinds = kinds
        self.features = features
        self.exclude = exclude
        self.alpha = alpha
        self.smoothing_k = smoothing_k
        self.zero_probability = zero_probability
        self.variance = variance
        self.priors = priors
        self.semi_supervised = semi_supervised
        self.unlabelled_weight = unlabelled_weight
        self.max_rounds = max_rounds
        self.interactions = interactions
        self.group = group
        self.time = time

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> "NaiveBayesClassifier":
        """Learn from these rows alone. `groups` gives each row's group, in place of `group`."""
        if self.__sklearn_is_fitted__():
            del self.model_  # A failed fit must not leave a model of other columns.
        labels, self.classes_ = tables.as_labels(y, self.semi_supervised)
        self.model_ = _fit(self._batch(X, labels, sample_weight, groups, first=True))
        return self

    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> "NaiveBayesClassifier":
        """Learn from these rows too. The first call fixes the kinds and any tuning.

        It must list, in `classes`, every class that will come.
        """
        first = not self.__sklearn_is_fitted__()
        if first and classes is None:
            raise OptionError("classes must be passed on the first call to partial_fit.")
        if first:
            self.classes_ = np.unique(classes)
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise OptionError(f"classes must stay as first given: {self.classes_.tolist()}.")
        labels, present = tables.as_labels(y, self.semi_supervised)
        if unknown := set(present.tolist()) - set(self.classes_.tolist()):
            raise DataError(f"y holds {listing(unknown)}, which classes does not list.")
        batch = self._batch(X, labels, sample_weight, None, first, len(self.classes_))
        if first:
            self.model_ = _fit(batch)
        else:
            revising.update(stored_model(self.model_), batch)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's most probable class."""
        rows = self._rows_to_score(X)
        return scoring.predicted_classes(self.model_, rows, self.classes_)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probabilities, in the order of `classes_`."""
        rows = self._rows_to_score(X)
        return scoring.probabilities(self.model_, rows, self.classes_, log=False)

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """Their logarithms, which stay finite where a probability rounds to 0."""
        rows = self._rows_to_score(X)
        return scoring.probabilities(self.model_, rows, self.classes_, log=True)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | {"model_": to_bytes(self.model_)} if "model_" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "model_" in state:
            state = state | {"model_": from_bytes(_private_connection(), state["model_"])}
        # Options that are newer than the pickle take their defaults.
        super().__setstate__(NaiveBayesClassifier().get_params() | state)

    def _rows_to_score(self, X: Any) -> pa.Table:
        check_is_fitted(self)
        return tables.in_batches(self._table(X, first=False))

    def _table(self, X: Any, first: bool) -> pa.Table:
        """X, checked against the first X and with its columns named alike."""
        if first:
            self._sparse = sparse.issparse(X)
        elif sparse.issparse(X) and not self._sparse:
            raise DataError("X is sparse, but the model was fitted on dense rows. Use X.toarray().")
        as_it_is = tables.is_frame(X) and not self._sparse
        checks = {"accept_sparse": "csr", "ensure_all_finite": False}
        X = validate_data(self, X, reset=first, skip_check_array=as_it_is, **checks)
        if self._sparse:
            matrix = X if sparse.issparse(X) else sparse.csr_array(X)
            return tables.as_table(matrix, [tables.SPARSE_COLUMN])
        # Older scikit-learn does not see the names in a newer Polars frame.
        names = tables.column_names(X)
        if first:
            self._named = names is not None
            self._names = names or [f"x{index}" for index in range(self.n_features_in_)]
        elif names and self._named and names != self._names:
            raise DataError(f"X must have the columns {listing(self._names)}, in that order.")
        return tables.as_table(X, self._names)

    def _batch(
        self,
        X: Any,
        labels: pa.Array,
        sample_weight: Any,
        groups: Any,
        first: bool,
        classes: int | None = None,
    ) -> Batch:
        rows = self._table(X, first)
        if len(labels) != len(rows):
            raise DataError(f"X has {len(rows):,} rows, but y has {len(labels):,}.")
        options = self._options(rows.column_names, weighted=sample_weight is not None)
        rows = rows.append_column(options.target, labels)
        if options.weight:
            rows = rows.append_column(options.weight, tables.as_weights(sample_weight, len(rows)))
        if groups is not None:
            if options.group:
                raise OptionError("Give either the parameter group or groups, not both.")
            if len(groups) != len(labels):
                raise DataError(f"X has {len(rows):,} rows, but groups has {len(groups):,}.")
            options.group = unique_name("group", {name.lower() for name in rows.column_names})
            rows = rows.append_column(options.group, pa.array(np.asarray(groups), from_pandas=True))
        width = self.n_features_in_ if self._sparse else None
        return Batch(tables.in_batches(rows), options, width, classes)

    def _options(self, names: list[str], weighted: bool) -> FitOptions:
        if self._sparse and (self.features or self.exclude or isinstance(self.kinds, Mapping)):
            raise OptionError(
                "A sparse matrix is one vector of counts: leave out features and exclude, and "
                "give one kind, as in kinds='bernoulli'."
            )
        if self._sparse and (self.group, self.time) != (None, None):
            raise OptionError("A sparse matrix has no group or time column. Give groups to fit.")
        features = names if self._sparse else tables.by_name(self.features, names)
        exclude = tables.by_name(self.exclude, names) or []
        group, time = (
            None if each is None else tables.name_of(each, names)
            for each in (self.group, self.time)
        )
        if isinstance(self.kinds, Mapping):
            kinds = dict(
                zip(tables.by_name(self.kinds, names) or (), self.kinds.values(), strict=True)
            )
        else:
            chosen = features or [name for name in names if name != group]
            kinds = {name: self.kinds for name in chosen if self.kinds and name not in exclude}
        taken = {name.lower() for name in names}
        return FitOptions(
            **self.get_params(deep=False)
            | {"features": features, "exclude": exclude, "kinds": kinds, "priors": self._priors()}
            | {"group": group, "time": time},
            target=unique_name("target", taken),
            weight=unique_name("sample_weight", taken) if weighted else None,
        )

    def _priors(self) -> Any:
        """Given priors, checked against `classes_` and keyed by them."""
        if isinstance(self.priors, str):
            return self.priors
        labels = tuple(pa.array(self.classes_).to_pylist())
        priors = self.priors
        if not isinstance(priors, Mapping):
            if np.shape(priors) != (len(labels),):
                raise OptionError(f"priors needs one number for each of {listing(labels)}.")
            priors = dict(zip(labels, priors, strict=True))
        classes = Classes(Column("y", ""), labels, tuple(map(str, labels)), ())
        return dict(zip(labels, classes.resolve_priors(priors), strict=True))


def _private_connection() -> duckdb.DuckDBPyConnection:
    con = duckdb.connect()
    Session(con).run(_relations.no_progress_bar())
    return con


def _fit(batch: Batch) -> Model:
    return Model(fitting.fit(_private_connection(), "model", batch, batch.options))
