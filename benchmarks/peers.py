"""scikit-learn at its best: fed through pyarrow, with no Python object per cell of a table."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def read(path: str) -> pa.Table:
    """With string columns as dictionaries."""
    strings = [field.name for field in pq.read_schema(path) if field.type == pa.string()]
    return pq.read_table(path, read_dictionary=[name for name in strings if name != "text"])


class MixedNB:
    """CategoricalNB on the `s*` columns plus GaussianNB on the `x*` columns."""

    def fit(self, table: pa.Table) -> "MixedNB":
        self.levels: dict[str, pa.Array] = {}
        labels = self._codes(table, "label")
        self.models = [
            model.fit(matrix, labels)
            for model, matrix in zip(
                (CategoricalNB(), GaussianNB(var_smoothing=0)), self._matrices(table), strict=True
            )
            if matrix.size
        ]
        return self

    def predict(self, table: pa.Table) -> pa.Table:
        return _answers(self.joint(table), self.levels["label"])

    def joint(self, table: pa.Table) -> np.ndarray:
        matrices = [matrix for matrix in self._matrices(table) if matrix.size]
        first, *others = map(_joint, self.models, matrices)
        for other in others:
            first += other - np.log(self.models[1].class_prior_)
        return first

    def _matrices(self, table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        names = table.column_names
        codes = [self._codes(table, name) for name in names if name.startswith("s")]
        numbers = [table[name].to_numpy() for name in names if name.startswith("x")]
        return np.array(codes, dtype=np.int64).T, np.array(numbers).T

    def _codes(self, table: pa.Table, name: str) -> np.ndarray:
        column = pc.dictionary_encode(table[name]).unify_dictionaries().combine_chunks()
        levels = self.levels.setdefault(name, column.dictionary)
        return pc.index_in(column.dictionary, levels).to_numpy()[column.indices.to_numpy()]


class TextNB:
    """CountVectorizer, with the pattern that matches nbsql's words, and a naive Bayes model."""

    def __init__(self, model: Any = None, vectoriser: Any = None, target: str = "label") -> None:
        self.model = model or MultinomialNB()
        self.vectoriser = vectoriser or CountVectorizer(token_pattern=r"\w+")
        self.target = target

    def fit(self, table: pa.Table) -> "TextNB":
        labels = pc.dictionary_encode(table[self.target]).unify_dictionaries().combine_chunks()
        self.labels = labels.dictionary
        counts = self.vectoriser.fit_transform(table["text"].to_pylist())
        self.model.fit(counts, labels.indices.to_numpy())
        return self

    def predict(self, table: pa.Table) -> pa.Table:
        counts = self.vectoriser.transform(table["text"].to_pylist())
        return _answers(_joint(self.model, counts), self.labels)


def logistic_regression() -> Any:
    """With the usual preparation of a mixed data frame."""
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
    )
    return make_pipeline(columns, LogisticRegression(max_iter=1000))


def _joint(model: Any, matrix: Any) -> np.ndarray:
    return model.predict_joint_log_proba(matrix)


def _answers(joint: np.ndarray, labels: pa.Array) -> pa.Table:
    best = joint.argmax(axis=1)
    joint -= np.take_along_axis(joint, best[:, None], axis=1)
    probability = 1 / np.exp(joint, out=joint).sum(axis=1)
    return pa.table({"prediction": labels.take(best), "probability": probability})
