"""Stratified folds, and the statistics of all the rows but one fold's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nbsql.counting.arithmetic import add, difference
from nbsql.counting.counter import count
from nbsql.data import Statistics, WeightedRows
from nbsql.kinds import Feature
from nbsql.sql import Sql, Template

_sql = Template("counting/folds")

# Copying and sorting a large table costs more than reading it once for each fold.
_MOST_ROWS_TO_COPY = 200_000

# Chance alone spreads a class of this size over ten folds to within 1% of even.
_LEAST_ROWS_TO_DRAW = 100_000


class Folds:
    """Each class's rows are shuffled by the seed and dealt out in turn.

    In a large table, the rows of large classes draw a fold instead.
    """

    def __init__(self, examples: WeightedRows, folds: int, seed: int) -> None:
        self.numbers = range(folds)
        session, rows = examples.session, examples.with_row_numbers()
        if examples.numbered and examples.size > _MOST_ROWS_TO_COPY:
            small = session.scratch("small", _sql.small_classes(rows.relation, _LEAST_ROWS_TO_DRAW))
            deal = session.scratch(
                "deal", _sql.deal(_sql.within(rows.relation, small), folds, seed)
            )
            any_dealt = session.count(deal)
            relation = _sql.drawn(rows.relation, deal if any_dealt else None, folds, seed)
        else:
            relation = session.scratch("folds", _sql.dealt(rows.relation, folds, seed))
        self._examples = replace(rows, relation=relation)

    def held_out(self, fold: int) -> WeightedRows:
        size = self._examples.size // len(self.numbers)
        return replace(self._examples, relation=_sql.only(self._examples.relation, fold), size=size)

    def training(self, fold: int) -> WeightedRows:
        size = self._examples.size - self.held_out(fold).size
        relation = _sql.except_for(self._examples.relation, fold)
        return replace(self._examples, relation=relation, size=size)

    def statistics(self, features: Sequence[Feature], idf: Sql) -> Iterator[tuple[int, Statistics]]:
        """Count once, by class and fold; each fold's training counts are the total less its own."""
        session, folds = self._examples.session, len(self.numbers)
        labels = session.scratch("labels", _sql.labels(self._examples.relation))
        tagged = _sql.tagged(self._examples.relation, labels, folds)
        parts = count(replace(self._examples, relation=tagged), features, idf)

        def select(*wanted: int) -> Statistics:
            classes, counts, moments = (
                _sql.untagged(table, labels, folds, wanted) for table in parts.tables
            )
            return Statistics(classes, counts, moments, idf)

        total = add(session, [select(*self.numbers)])
        for fold in self.numbers:
            with session.scratch_scope():
                # Moments are few, and adding the others up loses no precision, as subtracting can.
                others = select(*(number for number in self.numbers if number != fold))
                whole = replace(total, moments=others.moments)
                own = replace(select(fold), moments=select().moments)
                yield fold, difference(session, whole, own)
