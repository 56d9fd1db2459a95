"""`fit`, `update` and `predict` for Spark DataFrames."""

from collections.abc import Mapping, Sequence
from typing import Any

from pyspark.sql import DataFrame

from nbsql.checks import check_whole, picked, suggesting_keywords
from nbsql.data import Priors
from nbsql.kinds import Kind
from nbsql.learning import fitting, revising
from nbsql.model import Model
from nbsql.planning import FitOptions
from nbsql.scoring.decision import Costs
from nbsql.spark.cluster import translated_errors
from nbsql.spark.scoring import scored
from nbsql.spark.training import SparkRows
from nbsql.storage import stored_model


@suggesting_keywords
def fit(
    con: Any,
    name: str,
    dataframe: DataFrame,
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
    sample_rows: int | None = None,
    seed: int = 0,
) -> Model:
    """As `nbsql.fit`: plan on about `sample_rows` rows drawn with `seed`, and count them all."""
    options = picked(FitOptions, locals())
    if sample_rows is not None:
        check_whole("sample_rows", sample_rows, 100)
    rows = SparkRows(dataframe, sample_rows, check_whole("seed", seed, 0))
    with translated_errors():
        return Model(fitting.fit(con, name, rows, options, like, replace, database, estimate))


def update(model: Model, dataframe: DataFrame, batch: str | None = None) -> Model:
    """As `Model.update`. A `batch` id that was applied before is skipped, and no job runs."""
    with translated_errors():
        revising.update(stored_model(model), SparkRows(dataframe), batch)
    return model


@suggesting_keywords
def predict(
    model: Model,
    dataframe: DataFrame,
    *,
    probabilities: bool = False,
    positive: Any = None,
    threshold: float | None = None,
    min_probability: float | None = None,
    min_margin: float | None = None,
    costs: Costs | None = None,
    priors: Priors | None = None,
    top_k: int | None = None,
    log_odds: bool = False,
    log_joint: bool = False,
    reasons: int | None = None,
    against: int | None = None,
    prefix: str = "",
) -> DataFrame:
    """As `Model.predict`, and lazy. It keeps the model as it is now, whatever happens to that."""
    return scored(stored_model(model), dataframe, locals())


@suggesting_keywords
def predict_proba(
    model: Model,
    dataframe: DataFrame,
    *,
    positive: Any = None,
    threshold: float | None = None,
    min_probability: float | None = None,
    min_margin: float | None = None,
    costs: Costs | None = None,
    priors: Priors | None = None,
    top_k: int | None = None,
    log_odds: bool = False,
    log_joint: bool = False,
    reasons: int | None = None,
    against: int | None = None,
    prefix: str = "",
) -> DataFrame:
    """As `predict`, with a map of every class's probability in `probabilities`."""
    return scored(stored_model(model), dataframe, {**locals(), "probabilities": True})
