"""What a page for others may quote: nothing that only a few rows stand behind."""

import math
from dataclasses import replace
from typing import Any

from nbsql.checks import check_whole
from nbsql.data import Cast
from nbsql.inspection import ModelTables
from nbsql.sql import Session, Template
from nbsql.storage import StoredModel

_sql = Template("description/privacy")

MIN_ROWS = 5


def shareable_tables(session: Session, stored: StoredModel, min_rows: int) -> ModelTables:
    """Without small classes, rare values, and curves that a class has few values for."""
    tables, statistics = stored.inspected, stored.statistics
    if check_whole("min_rows", min_rows, 1) == 1:
        return tables
    too_few = (min_rows - 1) * _heaviest_row(session, stored)
    counts, moments = (
        _sql.of_large_classes(table, statistics.classes, too_few)
        for table in (statistics.counts, statistics.moments)
    )
    tables = replace(tables, statistics=replace(statistics, counts=counts, moments=moments))
    curves = tables.only(each for each in stored.plan.features if each.kind.is_curve)
    thin = session.rows(_sql.thin_features(curves.cells, too_few))
    return replace(tables, too_few=too_few, hidden={name for (name,) in thin})


def rare(session: Session, tables: ModelTables, mentions: set[tuple[Cast, Any]]) -> set[object]:
    """Those levels and edges of rules that the columns' own features cannot vouch for."""
    casts = {cast for cast, _ in mentions}
    own = {f.casts[0]: f for f in tables.by_topic().plan.features if f.casts[0] in casts}
    common = dict(session.rows(_sql.values(tables.only(own.values()).conditionals())))
    return {
        (cast, named)
        for cast, named in mentions
        if not (each := own.get(cast))
        or not each.kind.vouches_for(each.columns, common.get(each.name, ()), named)
    }


def _heaviest_row(session: Session, stored: StoredModel) -> float:
    """The most that one row can weigh. The tables hold only sums, so this is a bound."""
    plan, statistics = stored.plan, stored.statistics
    total = math.fsum(plan.classes(session, statistics.classes).sizes)
    if not plan.weight and plan.semi_supervision:
        return max(plan.semi_supervision.weight, 1.0)
    if not plan.weight and math.isclose(total, stored.metadata.rows):
        return 1.0
    whole = [
        each.name
        for each in plan.features
        if not (each.kind.counts_terms(each.columns) or each.kind.distribution([each], statistics))
    ]
    return float(session.value(_sql.heaviest_row(statistics.counts, whole, total)))
