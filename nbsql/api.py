"""The functions that make, find and remove models."""

from collections.abc import Mapping, Sequence
from typing import Any

from duckdb import DuckDBPyRelation

from nbsql.checks import picked, suggesting_keywords
from nbsql.data import Priors
from nbsql.errors import OptionError
from nbsql.kinds import Kind
from nbsql.learning import cross_prediction, cross_validation, fitting
from nbsql.learning.comparison import Comparison, compare_models
from nbsql.learning.cross_validation import CrossValidation
from nbsql.learning.rows import TrainingRows
from nbsql.model import Model
from nbsql.planning import FitOptions
from nbsql.scoring import Decision
from nbsql.scoring.prediction import Outputs
from nbsql.sql import Session
from nbsql.storage import ModelSchema, StoredModel, model_names, stored_model
from nbsql.storage.writing import drop_model


@suggesting_keywords
def fit(
    con: Any,
    name: str,
    source: Any,
    target: str | None = None,
    *,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    method: str = "auto",
    kinds: Mapping[str, str | Kind] | None = None,
    alpha: float | None = None,
    smoothing_k: float | None = None,
    zero_probability: float = 0.0,
    variance: str = "sample",
    priors: Priors = "empirical",
    weight: str | None = None,
    semi_supervised: bool = False,
    unlabelled_weight: float = 1.0,
    max_rounds: int = 10,
    interactions: bool = True,
    group: str | None = None,
    time: str | None = None,
    like: Model | str | None = None,
    replace: bool = False,
    database: str | None = None,
    estimate: bool = False,
) -> Model:
    """Learn to predict `target`, and store the model as the schema `nb_<name>`.

    It joins the connection's open transaction, if there is one.

    features, exclude: the columns to use, or to leave out. By default every usable one.
    method: "auto", tuned and calibrated; or "classic", the textbook model.
    kinds: `{column: kind}`, each a name such as "gaussian" or an object such as `Binned(...)`.
    alpha, smoothing_k: P = (n + alpha) / (N + alpha * k); by default 1, and the distinct values.
    zero_probability: what an unsmoothed zero becomes.
    variance: "sample", as R; or "population", as scikit-learn.
    priors: "empirical", "uniform" or `{label: p}`.
    weight: a column of row weights.
    semi_supervised, unlabelled_weight, max_rounds: learn from rows without a label too, by EM.
    interactions: without them, each feature of `auto` reads one column.
    group, time: columns by which rows are held out: a group's together, and the latest.
    like: reuse that model's plan, so that the two can be merged.
    estimate: have a classic model estimate its held-out accuracy, as `auto` always does.
    """
    options = picked(FitOptions, locals())
    rows = TrainingRows(source)
    return Model(fitting.fit(con, name, rows, options, like, replace, database, estimate))


def load(con: Any, name: str, *, database: str | None = None) -> Model:
    """The stored model of that name, in the current database unless another is named."""
    with Session(con) as session:
        return Model(StoredModel.open(session, ModelSchema.of(session, name, database)))


def models(con: Any, *, database: str | None = None) -> list[str]:
    """The names of the stored models."""
    with Session(con) as session:
        return model_names(session, database)


def drop(con: Any, name: str, *, database: str | None = None) -> None:
    """Remove a model's tables and macros, and nothing else."""
    with Session(con) as session:
        drop_model(session, ModelSchema.of(session, name, database))


@suggesting_keywords
def cross_validate(
    con: Any,
    source: Any,
    target: str | None = None,
    *,
    folds: int = 5,
    seed: int = 0,
    roc_auc: bool = False,
    features: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    method: str = "auto",
    kinds: Mapping[str, str | Kind] | None = None,
    alpha: float | None = None,
    smoothing_k: float | None = None,
    zero_probability: float = 0.0,
    variance: str = "sample",
    priors: Priors = "empirical",
    weight: str | None = None,
    semi_supervised: bool = False,
    unlabelled_weight: float = 1.0,
    max_rounds: int = 10,
    interactions: bool = True,
    group: str | None = None,
    time: str | None = None,
) -> CrossValidation:
    """Estimate how a `fit` with these options does on new rows. Stores nothing.

    Folds are stratified; or keep each `group` together; or by `time`, each follows its training.
    `roc_auc` is off by default because it sorts every row once per class.
    """
    options = picked(FitOptions, locals())
    with Session(con) as session, session.transaction():
        rows = TrainingRows(source)
        return cross_validation.run_folds(session, rows, options, folds, seed, roc_auc)


@suggesting_keywords
def cross_predict(
    con: Any,
    source: Any,
    target: str | None = None,
    *,
    folds: int = 5,
    seed: int = 0,
    positive: Any = None,
    probabilities: bool = False,
    prefix: str = "",
    features: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    method: str = "auto",
    kinds: Mapping[str, str | Kind] | None = None,
    alpha: float | None = None,
    smoothing_k: float | None = None,
    zero_probability: float = 0.0,
    variance: str = "sample",
    priors: Priors = "empirical",
    weight: str | None = None,
    semi_supervised: bool = False,
    unlabelled_weight: float = 1.0,
    max_rounds: int = 10,
    interactions: bool = True,
    group: str | None = None,
    time: str | None = None,
) -> DuckDBPyRelation:
    """Each row scored by a model that did not learn it, over the folds of `cross_validate`.

    Adds `prediction`, `probability` and `label_probability`, which is that of the row's own label.
    `positive`, `probabilities` and `prefix` are as in `predict`. The result is held in memory.
    """
    options, outputs = picked(FitOptions, locals()), picked(Outputs, locals())
    with Session(con) as session, session.transaction():
        return cross_prediction.predict(session, source, options, folds, seed, positive, outputs)[0]


@suggesting_keywords
def compare(
    models: Sequence[Model],
    source: Any,
    weight: str | None = None,
    *,
    positive: Any = None,
    threshold: float | None = None,
) -> Comparison:
    """Evaluate models on the same rows, and test each against the first, row by row."""
    if not isinstance(models, list | tuple) or len(models) < 2:
        raise OptionError("compare takes a list of two models or more.")
    decision = Decision(positive, threshold=threshold)
    return compare_models(list(map(stored_model, models)), source, weight, decision)
