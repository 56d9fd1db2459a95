"""model.json: the rows of the tables that hold a model's plan and history.

It may come from a stranger. Templates take no unquoted text, so none of it can become SQL; the
checks here keep out a model that would score nonsense or fail later.
"""

import math
from datetime import datetime
from typing import Any

from nbsql.checks import check_choice, check_number, check_whole
from nbsql.data import label_type
from nbsql.errors import DataError
from nbsql.kinds import Feature
from nbsql.limits import check_limit
from nbsql.planning import FitOptions, Plan
from nbsql.planning.plan import SMOOTHING_OPTIONS
from nbsql.storage import Event, Metadata
from nbsql.storage.metadata import FORMAT_VERSION, check_format, decode_plan, encode_plan


def encode_manifest(name: str, metadata: Metadata) -> dict[str, Any]:
    model, features, left_out = encode_plan(metadata.plan)
    return {
        "format_version": FORMAT_VERSION,
        "name": name,
        "model": model,
        "features": features,
        "left_out": left_out,
        "history": [event._asdict() for event in metadata.history],
    }


def decode_manifest(manifest: Any, origin: str) -> tuple[str, Plan, list[Event]]:
    """The model's name, plan and history, all checked."""
    version = check_whole("format_version", manifest["format_version"], 1)
    check_format(origin, version)
    plan = decode_plan(version, manifest["model"], manifest["features"], manifest["left_out"])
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
    _check_texts(*(name for name in (plan.weight, plan.group, plan.time) if name is not None))
    label_type(plan.target)
    smoothing = {name: getattr(plan.smoothing, name) for name in SMOOTHING_OPTIONS}
    FitOptions(method=plan.method, interactions=plan.interactions, **smoothing)
    check_number("alpha", plan.smoothing.alpha)
    for estimate in (plan.estimated_accuracy, plan.estimated_roc_auc):
        check_number("An estimate", 0 if estimate is None else estimate, 0, 1)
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
        _check_texts(column.name, column.type, column.notation)


def _check_event(event: Event) -> None:
    check_choice("An operation", event.operation, ("fit", "update", "forget", "merge"))
    _check_texts("" if event.batch is None else event.batch)
    datetime.strptime(event.at, "%Y-%m-%d %H:%M:%S")
    check_number("A checksum", 0 if event.checksum is None else event.checksum, -math.inf)
    if not isinstance(event.undone, bool):
        raise DataError(f"Expected true or false, not {event.undone!r}.")
    for rows in (event.rows, event.unlabelled_rows):
        check_number("A number of rows", check_whole("A number of rows", rows, 0), 0, 2**62)


def _check_texts(*values: Any) -> None:
    for value in values:
        if not isinstance(value, str):
            raise DataError(f"Expected text, not {value!r}.")
        value.encode()  # JSON can spell half a character, which DuckDB cannot.
