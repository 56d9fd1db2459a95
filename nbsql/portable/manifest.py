"""model.json: the rows of the tables that hold a model's plan and history.

It may come from a stranger. Templates take no unquoted text, so none of it can become SQL; the
checks here keep out a model that would score nonsense or fail later.
"""

import math
from datetime import datetime
from typing import Any

from nbsql.checks import check_choice, check_number, check_whole
from nbsql.data import label_type
from nbsql.errors import DataError, ModelError
from nbsql.kinds import Feature
from nbsql.limits import check_limit
from nbsql.planning import FitOptions, Plan
from nbsql.sql import Session, Template
from nbsql.storage import Event, Home
from nbsql.storage.record import FORMAT_VERSION, decode_plan

_tables = Template("storage/tables")


def read_manifest(session: Session, home: Home) -> dict[str, Any]:
    [(model, features, left_out, history)] = session.rows(_tables.read_record(home))
    return {
        "format_version": FORMAT_VERSION,
        "name": home.name,
        "model": {key: model[key] for key in ("target", "target_type", "method", "settings")},
        "features": features or [],
        "left_out": left_out or [],
        "history": history,
    }


def check_version(manifest: Any, origin: str) -> None:
    version = check_whole("format_version", manifest["format_version"], 1)
    if version != FORMAT_VERSION:
        raise ModelError(
            f"{origin} has format version {version}, and this nbsql reads version "
            f"{FORMAT_VERSION}. Upgrade nbsql."
        )


def decode_manifest(manifest: Any) -> tuple[str, Plan, list[Event]]:
    """The model's name, plan and history, all checked."""
    plan = decode_plan(manifest["model"], manifest["features"], manifest["left_out"])
    history = [Event(**event) for event in manifest["history"]]
    _check_texts(manifest["name"])
    _check_plan(plan)
    if not history:
        raise DataError("The history is empty.")
    for event in history:
        _check_event(event)
    return manifest["name"], plan, history


def _check_plan(plan: Plan) -> None:
    _check_texts(plan.target.name, plan.target.type, *plan.left_out, *plan.left_out.values())
    _check_texts("" if plan.weight is None else plan.weight)
    label_type(plan.target)
    FitOptions(plan.target.name, method=plan.method, **vars(plan.smoothing))
    check_number("alpha", plan.smoothing.alpha)
    if plan.estimated_accuracy is not None:
        check_number("estimated_accuracy", plan.estimated_accuracy, 0, 1)
    if plan.semi_supervision is not None:
        check_number("unlabelled_weight", plan.semi_supervision.weight)
        check_whole("max_rounds", plan.semi_supervision.max_rounds, 1)
    for feature in plan.features:
        _check_feature(feature)
    check_limit("feature columns", len(plan.columns))
    if len({feature.name for feature in plan.features}) < len(plan.features):
        raise DataError("Two features have the same name.")


def _check_feature(feature: Feature) -> None:
    _check_texts(feature.name)
    check_number(f"The weight of {feature.name!r}", feature.weight, -math.inf)
    if not feature.columns:
        raise DataError(f"The feature {feature.name!r} has no column.")
    for column in feature.columns:
        _check_texts(column.name, column.type)
    if (shrinkage := feature.kind.settings().get("shrinkage")) is not None:
        check_number("shrinkage", shrinkage)


def _check_event(event: Event) -> None:
    check_choice("An operation", event.operation, ("fit", "update", "forget", "merge"))
    _check_texts("" if event.batch is None else event.batch)
    datetime.strptime(event.at, "%Y-%m-%d %H:%M:%S")
    for rows in (event.rows, event.unlabelled_rows):
        check_number("A number of rows", check_whole("A number of rows", rows, 0), 0, 2**62)


def _check_texts(*values: Any) -> None:
    for value in values:
        if not isinstance(value, str):
            raise DataError(f"Expected text, not {value!r}.")
        value.encode()  # JSON can spell half a character, which DuckDB cannot.
