"""Folds, and the statistics of all the rows but one fold's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nbsql.counting.arithmetic import add, difference
from nbsql.counting.counter import count
from nbsql.data import Statistics, WeightedRows
from nbsql.errors import DataError
from nbsql.kinds import Feature
from nbsql.sql import Sql, Template, find_column

_sql = Template("counting/folds")

# Copying and sorting a large table costs more than reading it once for each fold.
_MOST_ROWS_TO_COPY = 200_000

# Chance alone spreads a class of this size over ten folds to within 1% of even.
_LEAST_ROWS_TO_DRAW = 100_000


class Folds:
    """Each class's rows are shuffled by the seed and dealt out in turn.

    In a large table, the rows of large classes draw a fold instead. With a `group`, whole groups
    are dealt. With a `time`, the rows are cut into one stretch more than there are folds, and
    each fold is trained on the stretches before it.
    """

    def __init__(
        self,
        rows: WeightedRows,
        folds: int,
        seed: int,
        group: str | None = None,
        time: str | None = None,
    ) -> None:
        self.numbers, self._in_time, self._by = range(folds), bool(time), time or group
        session, numbered, rows = rows.session, rows.numbered, rows.with_row_numbers()
        if group or time:
            by = (name and find_column(rows.columns, name) for name in (group, time))
            relation = session.scratch("folds", _sql.in_blocks(rows.relation, folds, seed, *by))
        elif numbered and rows.size > _MOST_ROWS_TO_COPY:
            small = session.scratch("small", _sql.small_classes(rows.relation, _LEAST_ROWS_TO_DRAW))
            deal = session.scratch(
                "deal", _sql.deal(_sql.within(rows.relation, small), folds, seed)
            )
            any_dealt = session.count(deal)
            relation = _sql.drawn(rows.relation, deal if any_dealt else None, folds, seed)
        else:
            relation = session.scratch("folds", _sql.dealt(rows.relation, folds, seed))
        self._rows = replace(rows, relation=relation)

    def has_an_empty_fold(self) -> bool:
        wanted = len(self.numbers) + self._in_time
        return bool(
            self._by and self._rows.session.value(_sql.filled(self._rows.relation)) < wanted
        )

    def check_none_empty(self) -> None:
        if self.has_an_empty_fold():
            raise DataError(f"{self._by!r} has too few values to make {len(self.numbers)} folds.")

    def held_out(self, fold: int) -> WeightedRows:
        size = self._rows.size // len(self.numbers)
        return replace(self._rows, relation=_sql.only(self._rows.relation, fold), size=size)

    def training(self, fold: int) -> WeightedRows:
        relation = _sql.training(self._rows.relation, fold, self._in_time)
        size = self._rows.size - self.held_out(fold).size
        size = self._rows.session.count(relation) if self._by else size
        return replace(self._rows, relation=relation, size=size)

    def statistics(self, features: Sequence[Feature], idf: Sql) -> Iterator[tuple[int, Statistics]]:
        """Count once, by class and fold; each fold's training counts are the total less its own."""
        session, folds = self._rows.session, len(self.numbers) + self._in_time
        labels = session.scratch("labels", _sql.labels(self._rows.relation))
        tagged = _sql.tagged(self._rows.relation, labels, folds)
        parts = count(replace(self._rows, relation=tagged), features, idf)

        def select(*wanted: int) -> Statistics:
            classes, counts, moments = (
                _sql.untagged(table, labels, folds, wanted) for table in parts.tables
            )
            return Statistics(classes, counts, moments, idf)

        if self._in_time:
            for fold in self.numbers:
                with session.scratch_scope():
                    yield fold, add(session, [select(folds - 1, *range(fold))])
            return
        total = add(session, [select(*self.numbers)])
        for fold in self.numbers:
            with session.scratch_scope():
                # Moments are few, and adding the others up loses no precision, as subtracting can.
                others = select(*(number for number in self.numbers if number != fold))
                whole = replace(total, moments=others.moments)
                own = replace(select(fold), moments=select().moments)
                yield fold, difference(session, whole, own)
