"""The additive statistics that are a model's stored truth."""

from collections.abc import Callable
from dataclasses import dataclass

from nbsql.sql import Session, Sql, Template

_sql = Template("data/statistics")

COLUMNS = {
    "classes": ("class", "n"),
    "counts": ("feature", "value", "class", "n"),
    "moments": ("feature", "class", "n", "mean", "m2", "mean_rest", "peak_m2"),
    "idf": ("feature", "value", "idf"),
}

KEYS = ("feature", "value", "class")
"""These columns tell rows apart. The others are numbers."""

NO_IDF = _sql.typed(_sql.empty(COLUMNS["idf"]), COLUMNS["idf"], None)


@dataclass(frozen=True)
class Statistics:
    """Four relations with the `COLUMNS`, each a table's name or a subquery."""

    classes: Sql
    """The weighted number of rows."""

    counts: Sql
    """Observed pairs only."""

    moments: Sql
    """`m2` is the sum of squared deviations. `mean_rest` is what rounding left out of `mean`, and
    `peak_m2` the largest `m2` so far, which bounds the error that subtraction leaves."""

    idf: Sql
    """Fixed by `fit`. A NULL value stands for the words that it did not list."""

    @classmethod
    def read(cls, relation_of: Callable[[str], Sql], label_type: Sql) -> "Statistics":
        """From relations that were made elsewhere, and so may have other types or collations."""
        return cls(*(_sql.typed(relation_of(name), COLUMNS[name], label_type) for name in COLUMNS))

    def copied(self, session: Session) -> "Statistics":
        """Into scratch tables."""
        return Statistics(*(session.copy(name, getattr(self, name)) for name in COLUMNS))

    @property
    def tables(self) -> tuple[Sql, Sql, Sql]:
        """The three that add up."""
        return self.classes, self.counts, self.moments
