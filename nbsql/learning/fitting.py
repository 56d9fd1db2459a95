"""Plan, tune and count."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any

from nbsql.counting import count, measure_idf
from nbsql.data import Classes, Statistics, WeightedRows
from nbsql.kinds.gaussian import Gaussian
from nbsql.kinds.vectors import Vector
from nbsql.learning.em import expect, run_rounds
from nbsql.limits import check_limit
from nbsql.planning import Census, FitOptions, Plan, take_census
from nbsql.planning.planner import Selection, draft_features, prepare, select_columns
from nbsql.planning.profile import FlatJudge, flat_numbers
from nbsql.sources import open_source
from nbsql.sql import Session, Sql, Template

_profile = Template("planning/profile")
_log = logging.getLogger("nbsql")


def learn(session: Session, source: Any, options: FitOptions) -> tuple[Census, Plan, Statistics]:
    """A new plan, and the statistics of the labelled rows under it."""
    census, selection = open_training(session, source, options)
    plan = make_plan(census.labelled, census.classes, selection, options)
    return census, *_without_flat_numbers(session, plan, count_rows(census, plan), selection)


def open_training(session: Session, source: Any, options: FitOptions) -> tuple[Census, Selection]:
    """Open a source to fit on, and refuse one that cannot be classified."""
    _log.info("Reading the rows")
    opened = open_source(session, source, labels=options.spelt_columns)
    selection = select_columns(opened.columns, options)
    census = take_census(session, opened, selection.target, selection.columns, options.weight)
    census.check_trainable(selection.target)
    return census, selection


def make_plan(
    examples: WeightedRows,
    classes_table: Sql,
    selection: Selection,
    options: FitOptions,
    judge_flat: FlatJudge | None = None,
) -> Plan:
    """Fix everything that depends on the whole training set, but for IDF."""
    classes = Classes.read(examples.session, classes_table, selection.target, options.priors)
    draft = draft_features(examples, selection, options.method, judge_flat)
    dense = sum(len(f.columns) for f in draft.features if isinstance(f.kind, Gaussian | Vector))
    check_limit("numeric columns times classes", dense * len(classes))
    plan = Plan(
        target=selection.target,
        method=options.method,
        features=prepare(draft.features, examples),
        smoothing=options.smoothing,
        priors=classes.named_priors(options.priors),
        weight=options.weight,
        semi_supervision=options.semi_supervision,
        left_out=draft.left_out,
    )
    if options.method == "classic":
        return plan
    from nbsql.tuning import tune  # The optimiser is slow to import.

    return tune(examples, classes_table, plan, draft.open, textbook=options.alpha is not None)


def count_rows(census: Census, plan: Plan, idf: Sql | None = None) -> Statistics:
    """The statistics of the labelled rows. Without `idf`, it is measured on these rows."""
    _log.info("Counting %s rows", f"{census.labelled.size:,}")
    idf = idf or measure_idf(census.labelled, plan.features)
    return count(census.labelled, plan.features, idf, census.classes)


def _without_flat_numbers(
    session: Session, plan: Plan, statistics: Statistics, selection: Selection
) -> tuple[Plan, Statistics]:
    """Leave out the default Gaussian columns that counting found constant or empty."""
    optional = [
        feature.name
        for feature in plan.features
        if feature.kind == Gaussian() and feature.name not in selection.insisted
    ]
    if not (flat := flat_numbers(session, statistics.moments, optional)):
        return plan, statistics
    features = tuple(feature for feature in plan.features if feature.name not in flat)
    return (
        replace(plan, features=features, left_out={**plan.left_out, **flat}),
        replace(statistics, moments=_profile.without_features(statistics.moments, flat)),
    )


def with_unlabelled(census: Census, plan: Plan, statistics: Statistics) -> Statistics:
    """Add the rows without a label, if the plan learns from them."""
    options = plan.semi_supervision
    if not (options and census.unlabelled.size):
        return statistics
    expectation = partial(expect, census, plan.features, statistics.idf, options.weight)
    return run_rounds(census.labelled, plan, options.max_rounds, statistics, expectation)
