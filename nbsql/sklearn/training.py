"""Rows to learn from, where scikit-learn's rules differ from those of `nbsql.fit`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nbsql.errors import ColumnError
from nbsql.kinds import Feature
from nbsql.kinds.registry import as_kind
from nbsql.kinds.vectors import Vector
from nbsql.learning.rows import Counted, TrainingRows
from nbsql.planning import FitOptions, Plan, TrainingSet
from nbsql.planning.planner import select_columns
from nbsql.planning.profile import constant_columns
from nbsql.sklearn.tables import SPARSE_COLUMN
from nbsql.sql import Column, Sql
from nbsql.sql.columns import SPARSE_ROW
from nbsql.wording import spelt

_log = logging.getLogger("nbsql")


class Batch(TrainingRows):
    """Rows with the options that name their columns.

    sparse_width: the number of columns, if the rows came from a sparse matrix.
    class_count: given by `partial_fit`, whose first batch may lack classes, and may have constant
        columns that vary later.
    """

    def __init__(
        self, rows: Any, options: FitOptions, sparse_width: int | None, class_count: int | None
    ) -> None:
        super().__init__(rows)
        self.options, self._width, self._class_count = options, sparse_width, class_count
        if class_count:
            self.find_constants = lambda _: {}

    def for_planning(self, options: FitOptions) -> tuple[TrainingSet, FitOptions]:
        for kind in map(as_kind, options.kinds.values() if self._width else ()):
            if not isinstance(kind, Vector):
                raise ColumnError(f"A sparse matrix holds counts, which {kind.name} cannot read.")
        if not (self._class_count and self.whole.labelled.size):
            return super().for_planning(options)
        lacks_a_class = self.whole.class_count < max(self._class_count, 2)
        if options.method != "classic" and (lacks_a_class or self._has_a_constant(options)):
            _log.warning(
                "The first batch lacks a class or has a constant column, so tuning on it would "
                "mislead. Fitting the classic model instead."
            )
            options = replace(options, method="classic")
        if lacks_a_class and isinstance(options.priors, Mapping):
            options = replace(options, priors="empirical")  # Until `adjusted`.
        return self.whole, options

    def adjusted(self, plan: Plan) -> Plan:
        """Each batch may have weights or not, and given priors may name classes yet to come."""
        plan = replace(plan, weight=self.options.weight)
        if self._class_count and isinstance(priors := self.options.priors, Mapping):
            plan = replace(plan, priors={spelt(label): prior for label, prior in priors.items()})
        if self._width:
            features = (self._of_matrix(each, plan.method) for each in plan.features)
            plan = replace(plan, features=tuple(features))
        return plan

    def count(self, features: Sequence[Feature], idf: Sql) -> Counted:
        if self._width:
            features = [_reading(SPARSE_ROW, each) for each in features]
        return super().count(features, idf)

    def _of_matrix(self, feature: Feature, method: str) -> Feature:
        feature = _reading("MAP(BIGINT, DOUBLE)", feature)  # As the stored macros are given it.
        # scikit-learn smooths over every column of a matrix, even one that training left empty.
        has_width = method == "classic" and isinstance(feature.kind, Vector)
        return feature.with_settings(width=self._width) if has_width else feature

    def _has_a_constant(self, options: FitOptions) -> bool:
        """Among the features: the rows also hold columns that may only name a group."""
        features = select_columns(self._source.columns, options).columns
        return bool(constant_columns(self.whole.labelled, features))


def _reading(type: str, feature: Feature) -> Feature:
    return replace(feature, columns=(Column(SPARSE_COLUMN, type),))
