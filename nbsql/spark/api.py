"""`fit`, `update` and `predict` for Spark DataFrames."""

from typing import Any

from pyspark.sql import DataFrame

from nbsql.api import borrow_plan, store_fitted
from nbsql.checks import build, check_whole
from nbsql.counting import add, measure_idf
from nbsql.data import Classes, Statistics
from nbsql.errors import DataError, OptionError
from nbsql.learning import revising
from nbsql.learning.cross_validation import with_estimate
from nbsql.model import Model, Revision
from nbsql.planning import FitOptions, Plan
from nbsql.planning.planner import select_columns
from nbsql.spark.cluster import translated_errors
from nbsql.spark.counting import count_rows
from nbsql.spark.em import with_unlabelled
from nbsql.spark.frames import Frame
from nbsql.spark.planning import draw_sample, plan_on_sample
from nbsql.spark.scoring import scored
from nbsql.spark.training import Reader, Training
from nbsql.sql import Session
from nbsql.storage import Event, Home
from nbsql.storage.writing import check_writable

_ROWS_TO_ESTIMATE = 20_000


def fit(
    con: Any,
    name: str,
    dataframe: DataFrame,
    target: str | None = None,
    *,
    like: Model | str | None = None,
    replace: bool = False,
    database: str | None = None,
    estimate: bool = False,
    sample_rows: int | None = None,
    seed: int = 0,
    **options: Any,
) -> Model:
    """As `nbsql.fit`: plan on about `sample_rows` rows drawn with `seed`, and count them all."""
    if sample_rows is not None:
        check_whole("sample_rows", sample_rows, 100)
    check_whole("seed", seed, 0)
    with Session(con) as session, session.transaction(), translated_errors():
        home = Home.of(session, name, database)
        check_writable(session, home, replace)
        frame = Frame.of(session, dataframe)
        if like is None:
            settings = build(FitOptions, {"target": target, **options})
            selection = select_columns(frame.columns, settings)
            training = Training(frame, Reader(selection.target, selection.columns, settings.weight))
            training.check()
            sample = draw_sample(session, training, settings, sample_rows, seed)
            plan = plan_on_sample(training, sample, selection, settings)
            idf = measure_idf(sample.labelled, plan.features)
            counted = count_rows(session, training, plan.features, idf)
            counted.census(sample).check_trainable(plan.target)
        else:
            plan, lent = borrow_plan(session, like, home, target, options)
            training = _open_batch(session, frame, plan, lent)
            counted = count_rows(session, training, plan.features, lent.idf)
            if not counted.labelled:
                raise DataError("There are no labelled rows to learn from.")
        if estimate and plan.estimated_accuracy is None:
            held = training.sample(session, _ROWS_TO_ESTIMATE, seed).labelled
            plan = with_estimate(held, plan, counted.statistics.idf)
        statistics = counted.statistics
        if counted.unlabelled:
            statistics = with_unlabelled(session, training, plan, statistics)
        event = Event.now("fit", counted.labelled, counted.unlabelled)
        return store_fitted(session, home, plan, statistics, event)


def update(model: Model, dataframe: DataFrame, batch: str | None = None) -> Model:
    """As `Model.update`. A `batch` id that was applied before is skipped, and no job runs."""

    def revise(session: Session, plan: Plan, stored: Statistics) -> Revision:
        stored = revising.with_own_idf(session, stored)
        training = _open_batch(session, Frame.of(session, dataframe), plan, stored)
        counted = count_rows(session, training, plan.features, stored.idf)
        grown = add(session, [stored, counted.statistics])
        if counted.unlabelled:
            grown = with_unlabelled(session, training, plan, grown)
        return plan, grown, counted.labelled, counted.unlabelled

    with translated_errors():
        return _checked(model).revise("update", batch, revise)


def predict(model: Model, dataframe: DataFrame, **options: Any) -> DataFrame:
    """As `Model.predict`, and lazy. It keeps the model as it is now, whatever happens to that."""
    with _checked(model).session() as session, session.transaction():
        return scored(session, model, Frame.of(session, dataframe), options)


def predict_proba(model: Model, dataframe: DataFrame, **options: Any) -> DataFrame:
    """As `predict`, with a map of every class's probability in `probabilities`."""
    return predict(model, dataframe, **{**options, "probabilities": True})


def _checked(model: object) -> Model:
    if not isinstance(model, Model):
        raise OptionError(
            f"Expected a model, such as nbsql.load(con, name), not {type(model).__name__}."
        )
    return model


def _open_batch(session: Session, frame: Frame, plan: Plan, stored: Statistics) -> Training:
    """Further rows for a model. Their columns are checked here, before any job runs."""
    labels = Classes.read(session, stored.classes, plan.target).texts
    training = Training(frame, Reader(plan.target, plan.columns, plan.weight, labels))
    training.check()
    revising.open_batch(session, frame.empty(training.reader.names), plan, stored)
    return training
