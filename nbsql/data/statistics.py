"""The additive statistics that are a model's stored truth."""

from dataclasses import dataclass

from nbsql.sql import Sql


@dataclass(frozen=True)
class Statistics:
    """Four relations, each a table's name or a subquery."""

    classes: Sql
    """(class, n): the weighted number of rows."""

    counts: Sql
    """(feature, value, class, n): observed pairs only."""

    moments: Sql
    """(feature, class, n, mean, m2, mean_rest, peak_m2).

    `m2` is the sum of squared deviations. `mean_rest` is what rounding left out of `mean`, and
    `peak_m2` the largest `m2` so far, which bounds the error that subtraction leaves.
    """

    idf: Sql
    """(feature, value, idf): fixed by `fit`. A NULL value stands for words it did not list."""

    @property
    def tables(self) -> tuple[Sql, Sql, Sql]:
        """The three that add up."""
        return self.classes, self.counts, self.moments
