"""A first look at the rows settles how they are held out, and which columns only order them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from nbsql.data import Cast, Classes, WeightedRows
from nbsql.kinds import Feature, Gaussian, Text
from nbsql.kinds.binned import CALENDAR_PARTS
from nbsql.planning import Plan
from nbsql.sql import Column, Sql, find_column
from nbsql.tuning.arrays import Floats
from nbsql.tuning.drawing import Draw, Reading, draw_rows
from nbsql.tuning.groups import default_group
from nbsql.tuning.ordering import Order, is_dated, order_of
from nbsql.tuning.sample import Sample, deal


class Survey(NamedTuple):
    plan: Plan
    """With its group, and without counters."""
    sample: Sample
    orders: dict[str, Order]
    """By feature."""


def survey(
    rows: WeightedRows,
    classes: Classes,
    plan: Plan,
    open_names: Collection[str],
    optional: Collection[str],
) -> Survey:
    """Only `optional` features may be left out."""
    ids = _possible_ids(rows, plan)
    draw = draw_rows(rows, classes, _reading(rows, plan, open_names, ids))
    found = {f.name: order_of(draw, open_casts(f)[0]) for f in plan.features if f.name in optional}
    orders = {name: order for name, order in found.items() if order}
    counters = [name for name, order in orders.items() if order is Order.COUNTER]
    group = default_group(rows, draw, ids)
    plan = leave_out(plan, dict.fromkeys(counters, "row order"))
    if group:
        plan = replace(leave_out(plan, {group.name: "the group by default"}), group=group.name)
    if plan.features and (counters or group):
        # Both change which rows are copies of each other.
        draw = draw_rows(rows, classes, _reading(rows, plan, open_names, ()))
    groups = draw.hashes[find_column(rows.columns, plan.group).name] if plan.group else None
    if plan.time:
        orders.setdefault(find_column(rows.columns, plan.time).name, Order.CLOCK)
    return Survey(plan, deal(draw, classes, groups, _times(draw, rows, plan)), orders)


def find_group(
    rows: WeightedRows, classes_table: Sql, plan: Plan, open_names: Collection[str]
) -> str | None:
    """The column that tuning would take for the group."""
    if not plan.features or not (ids := _possible_ids(rows, plan)):
        return None
    with rows.session.scratch_scope():
        classes = plan.classes(rows.session, classes_table)
        draw = draw_rows(rows, classes, _reading(rows, plan, open_names, ids))
        group = default_group(rows, draw, ids)
    return group.name if group else None


def leave_out(plan: Plan, reasons: dict[str, str]) -> Plan:
    """Without the features of these names."""
    reasons = {name: "the time" if name == plan.time else why for name, why in reasons.items()}
    features = tuple(feature for feature in plan.features if feature.name not in reasons)
    return replace(plan, features=features, left_out={**plan.left_out, **reasons})


def open_casts(feature: Feature) -> list[Cast]:
    """The forms in which tuning reads a feature that is left to it."""
    column = feature.columns[0]
    if not isinstance(feature.kind, Gaussian):
        return [Cast(column, "level")]
    parts = CALENDAR_PARTS if is_dated(column) else ()
    return [Cast(column, form) for form in ("number", *parts)]  # type: ignore[arg-type]


def _possible_ids(rows: WeightedRows, plan: Plan) -> list[Column]:
    """The columns that the user kept from being features, unless they said how to hold out."""
    read = {column.name for column in plan.columns}
    unread = [column for column in rows.columns if column.name not in read]
    ids = [column for column in unread if plan.left_out.get(column.name, "excluded") == "excluded"]
    return [] if plan.group or plan.time else ids


def _reading(
    rows: WeightedRows, plan: Plan, open_names: Collection[str], ids: Sequence[Column]
) -> Reading:
    casts = [cast for f in plan.features if f.name in open_names for cast in open_casts(f)]
    casts += [Cast(column, "number") for column in ids if column.family == "integer"]
    group, time = (
        [find_column(rows.columns, name)] if name else [] for name in (plan.group, plan.time)
    )
    casts += map(_time_cast, time)
    columns = {column.name: column for column in (*group, *time, *plan.columns)}
    texts = [feature.columns[0] for feature in plan.features if isinstance(feature.kind, Text)]
    return Reading(list(columns.values()), list(dict.fromkeys(casts)), texts, [*group, *ids])


def _times(draw: Draw, rows: WeightedRows, plan: Plan) -> Floats | None:
    return draw.values[_time_cast(find_column(rows.columns, plan.time))] if plan.time else None


def _time_cast(column: Column) -> Cast:
    """Text, such as `2024-03`, goes by its spelling."""
    return Cast(column, "number" if column.family in ("time", "integer", "float") else "level")
