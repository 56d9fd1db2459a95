"""Weights for more values than fit in SQL text: a table that scoring joins to."""

from collections.abc import Sequence
from dataclasses import dataclass

from nbsql.kinds.base import Smoother
from nbsql.kinds.likelihood import Cell, Formula
from nbsql.kinds.parts import Joined
from nbsql.kinds.tallies import Bag
from nbsql.sql import Sql, Template

_sql = Template("kinds/vocabulary")

# A table this small is written into the SQL after all, so that macros need nothing else.
_MOST_INLINE_CELLS = 10_000

# One column per class scores several times faster, but holds a cell for every unobserved pair.
_MOST_WIDE_CLASSES = 256
_MOST_FILLER_CELLS = 3_000_000
_MOST_CELLS_PER_PAIR = 12


@dataclass(frozen=True)
class Vocabulary:
    """One feature's counts, as (value, class, n), and their totals."""

    smoother: Smoother
    counts: Sql
    size: int
    pairs: int
    cells: list[Cell]
    """For each class, what a formula knows about it."""

    @classmethod
    def of(cls, smoother: Smoother, counts: Sql, documents: Sql | None = None) -> "Vocabulary":
        classes = smoother.classes
        rows = smoother.session.rows(_sql.totals(counts, classes.places, documents))
        size, pairs = rows[0][:2]
        n_all = sum(row[2] for row in rows)
        cells = [
            Cell(n_class=n_class, n_all=n_all, share=share, k=float(size), documents=held)
            for (_, _, n_class, held), share in zip(rows, classes.shares, strict=True)
        ]
        return cls(smoother, counts, size, pairs, cells)

    def part(
        self,
        feature: str,
        bag: Bag,
        formula: Formula,
        summands: Sequence[Formula] = (),
        shown: Sql | None = None,
    ) -> Joined:
        """Smooth the counts into a table of weights.

        Where n is 0, `formula` must be a term in the value plus a term in the class. Then
        unobserved pairs need no storage.
        """
        smoother = self.smoother
        name = smoother.next_table_name()
        pairs = _sql.pairs(self.counts, smoother.classes.places, self.cells)
        summed = [summand(self.any_pair) for summand in summands]
        idf = _sql.idf(smoother.statistics.idf, feature) if bag.tfidf else None
        unseen = None
        if self._fits_wide():
            weights = [
                formula(cell._replace(n=_sql.count_at(place)))
                for place, cell in enumerate(self.cells, 1)
            ]
            query = _sql.wide(pairs, weights, summed, idf)
        else:
            unseen = self._unseen(formula)
            base = formula(self.cells[0]._replace(n=0.0))
            query = _sql.sparse(pairs, formula(self.any_pair), base, unseen, summed, idf)
        if unseen is None and self.size * len(self.cells) <= _MOST_INLINE_CELLS:
            columns = list(zip(*smoother.session.rows(query), strict=True))
            smoother.tables[name] = _sql.inline(columns, len(self.cells), bag.tfidf)
        else:
            smoother.tables[name] = smoother.keep_table(name, query)
        return Joined(feature, bag, name, unseen, shown)

    def sum_by_class(self, formula: Formula) -> list[float]:
        """A formula that ignores the value's totals, summed over the whole vocabulary."""
        places = self.smoother.classes.places
        unobserved = formula(self.any_pair._replace(n=0.0))
        query = _sql.sum_by_class(
            self.counts, places, self.cells, formula(self.any_pair), unobserved, self.size
        )
        return [total for (total,) in self.smoother.session.rows(query)]

    @property
    def any_pair(self) -> Cell:
        """A cell whose class is whichever the current row has."""
        return Cell(n_all=self.cells[0].n_all, k=self.cells[0].k)

    def _fits_wide(self) -> bool:
        options, classes = self.smoother.options, len(self.cells)
        if not options.alpha and not options.zero_probability:
            return True  # A sum of terms cannot give a weight back once one of them is log(0).
        most_cells = max(_MOST_FILLER_CELLS, _MOST_CELLS_PER_PAIR * self.pairs)
        return classes <= _MOST_WIDE_CLASSES and self.size * classes <= most_cells

    def _unseen(self, formula: Formula) -> list[float]:
        """The class's term of an unobserved pair's weight, less the first class's."""
        probe = formula(self.any_pair._replace(n=0.0, n_value=1.0, sums=(0.0, 0.0)))
        weights = [
            weight for (weight,) in self.smoother.session.rows(_sql.probe(self.cells, probe))
        ]
        return [weight - weights[0] for weight in weights]
