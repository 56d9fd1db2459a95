"""Reading format 1, which had the same statistics and no smoothed tables."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

from nbsql.data import Statistics
from nbsql.data.casts import is_zoned
from nbsql.kinds import Categorical, Feature, KernelDensity, Text
from nbsql.planning import Plan
from nbsql.sql import Template

_sql = Template("storage/format_1")

_ZONED = re.compile(r"([\d-]+ [\d:]+)(\.\d+)?([+-]\d\d)(:\d\d)?")


def upgraded_plan(plan: Plan) -> Plan:
    """With the settings under which it was fitted, where later fits have other defaults."""
    zoned = is_zoned(plan.target)

    def upgraded(feature: Feature) -> Feature:
        if isinstance(feature.kind, Text):
            return feature.with_settings(fold=False)
        if zoned and isinstance(feature.kind, KernelDensity):
            return feature.with_settings(class_bandwidths=_in_utc(feature.kind.class_bandwidths))
        return feature

    return replace(
        plan,
        features=tuple(map(upgraded, plan.features)),
        smoothing=replace(plan.smoothing, constant_class="floor"),
        priors=_in_utc(plan.priors) if zoned else plan.priors,
    )


def upgraded_statistics(statistics: Statistics, plan: Plan) -> Statistics:
    """Format 1 spelt zoned levels in the TimeZone of whoever wrote them."""
    zoned = [
        feature.name
        for feature in plan.features
        if is_zoned(feature.columns[0])
        and (isinstance(feature.kind, Categorical) or feature.kind.counts_terms(feature.columns))
    ]
    return (
        replace(statistics, counts=_sql.in_utc(statistics.counts, zoned)) if zoned else statistics
    )


def _in_utc(by_label: Any) -> Any:
    def respelt(label: str) -> str:
        if not (parts := _ZONED.fullmatch(label)):
            return label
        clock, fraction, hours, minutes = parts.groups("")
        moment = datetime.fromisoformat(f"{clock}{hours}{minutes or ':00'}")
        return f"{moment.astimezone(timezone.utc):%Y-%m-%d %H:%M:%S}{fraction}+00"

    return (
        {respelt(k): v for k, v in by_label.items()} if isinstance(by_label, Mapping) else by_label
    )
