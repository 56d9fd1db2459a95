"""Stratified folds, and the statistics of all the rows but one fold's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nbsql.counting.arithmetic import add, difference
from nbsql.counting.counter import count
from nbsql.data import Examples, Statistics
from nbsql.kinds import Feature
from nbsql.sql import Sql, Template

_sql = Template("counting/folds")


class Folds:
    """Each class's rows are shuffled by the seed and dealt out in turn."""

    def __init__(self, examples: Examples, folds: int, seed: int) -> None:
        self.numbers = range(folds)
        rows = examples.with_row_numbers()
        table = examples.session.scratch("folds", _sql.dealt(rows.relation, folds, seed))
        self._examples = replace(rows, relation=table)

    def held_out(self, fold: int) -> Examples:
        size = self._examples.size // len(self.numbers)
        return replace(self._examples, relation=_sql.only(self._examples.relation, fold), size=size)

    def training(self, fold: int) -> Examples:
        size = self._examples.size - self.held_out(fold).size
        return replace(
            self._examples, relation=_sql.except_for(self._examples.relation, fold), size=size
        )

    def statistics(self, features: Sequence[Feature], idf: Sql) -> Iterator[tuple[int, Statistics]]:
        """Count once, by class and fold; each fold's training counts are the total less its own."""
        session = self._examples.session
        tagged = replace(self._examples, relation=_sql.tagged(self._examples.relation))
        parts = count(tagged, features, idf)

        def select(only: int | None = None, but: int | None = None) -> Statistics:
            classes, counts, moments = (_sql.untagged(table, only, but) for table in parts.tables)
            return Statistics(classes, counts, moments, idf)

        total = add(session, [select()])
        for fold in self.numbers:
            with session.scratch_scope():
                # Moments are few, and adding the others up loses no precision, as subtracting can.
                whole = replace(total, moments=select(but=fold).moments)
                own = replace(select(only=fold), moments=select(only=-1).moments)
                yield fold, difference(session, whole, own)
