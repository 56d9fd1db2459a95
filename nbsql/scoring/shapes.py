"""Which shape of SQL to write. All give one answer; docs/benchmarks.md has what each one gains."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from nbsql.kinds import Feature
from nbsql.kinds.aggregates import Bag
from nbsql.kinds.terms import IMPOSSIBLE, Formula, LogProbabilities, Lookup, Term
from nbsql.scoring.scorer import Scorer, Terms
from nbsql.sources.source import MOST_ROWS_IN_ONE_GROUP
from nbsql.sql.fragments import batches

Purpose = Literal["running", "explaining", "reading", "reading the tables", "a scalar macro"]

# Up to here, planning a query costs more than running it.
FEW_ROWS = 20_000

# A plain sum reads best, but each branch costs every row a comparison.
_MOST_BRANCHES_TO_READ = 2_000
_MOST_BRANCHES_TO_RUN = 64

# Sums written out for each class run fastest, until they take too long to plan.
_MOST_WRITTEN_CLASSES = 256
_MOST_WRITTEN_TERMS = 4_000
_MOST_WRITTEN_PRODUCTS = 150
_MOST_WRITTEN_IN_LAMBDAS = 24

_NUMBERS_PER_BLOCK = 24

# A vocabulary with a column per class is faster, but holds a number for every unobserved pair.
_MOST_WIDE_CLASSES = 256
_MOST_FILLER_NUMBERS = 20_000_000
_MOST_NUMBERS_PER_PAIR = 12

# With few rows for each stored pair, it pays to tokenise twice and arrange only their terms.
_ROWS_PER_PAIR_TO_RESTRICT = 0.005
_LEAST_PAIRS_TO_RESTRICT = 100_000

# One thread reads a row group. Lanes share out its columns; spreading shares out its rows.
_FEATURES_PER_LANE = 24
_MOST_LANES = 8
_MOST_LANE_SCORES = 50_000_000
_LEAST_CLASSES_TO_SPREAD = 16
_LEAST_ROWS_TO_SPREAD_RULES = 150_000
_MUCH_WORK = 16_000_000


@dataclass(frozen=True)
class Shape:
    scorer: Scorer
    purpose: Purpose
    rows: int | None = None
    is_relative: bool = False
    """Whether only the differences between a row's scores are read."""
    row_groups: int | None = None

    @property
    def key(self) -> Hashable:
        """All that the steps of a model's sum depend on here."""
        sizes = self._at_most(1), self._at_most(FEW_ROWS), self._is_much
        large: Any = [self.scorer.numbers[name] for name in sorted(self.scorer.large)]
        return self.purpose, self.is_relative, sizes, tuple(map(self.most_rows_to_restrict, large))

    @property
    def walks(self) -> bool:
        """Whether bins and rules are followed as data, or else written out as CASEs."""
        return self.purpose in ("explaining", "a scalar macro") or self._at_most(FEW_ROWS)

    @property
    def holds_small_tables(self) -> bool:
        return self.purpose != "reading the tables"

    @property
    def is_correlated(self) -> bool:
        return self.purpose == "a scalar macro"

    @property
    def spreads_rows(self) -> bool:
        """Whether there is so much arithmetic per cell that using all threads pays for a sort."""
        is_heavy = len(self.scorer.classes) >= _LEAST_CLASSES_TO_SPREAD and self._is_much
        if self.row_groups == 1 and not self._at_most(_LEAST_ROWS_TO_SPREAD_RULES):
            is_heavy |= any(feature.kind.is_interaction for feature in self.scorer.weighed)
        return is_heavy and self._at_most(MOST_ROWS_IN_ONE_GROUP)

    @property
    def lanes(self) -> Sequence[Sequence[Feature]]:
        """Runs of features that threads score side by side, if there are enough for several."""
        features = self.scorer.weighed
        size = max(_FEATURES_PER_LANE, math.ceil(len(features) / _MOST_LANES))
        lanes, classes = batches(features, size), len(self.scorer.classes)
        is_wide = self.row_groups and len(features) >= 2 * size * self.row_groups
        if not (is_wide and self._is_much and classes <= _MOST_WRITTEN_CLASSES):
            return ()
        fits = self._at_most(_MOST_LANE_SCORES / (classes * len(lanes)))  # They wait in memory.
        joins = self.scorer.large or any(f.kind.counts_terms(f.columns) for f in features)
        return lanes if fits and not joins else ()

    def joins(self, feature: Feature, term: Term) -> bool:
        """Whether the term takes the joined rendering, or else the inlined one."""
        if not self.holds_small_tables:
            return not isinstance(term, Formula)
        return isinstance(term, Bag) or feature.name in self.scorer.large

    def sums_apart(self, term: Term) -> bool:
        """Whether a joined term is summed by itself, with no row for each of its classes."""
        return isinstance(term, Bag) and not self._at_most(1) and self.holds_small_tables

    def is_wide(self, vocabulary: LogProbabilities) -> bool:
        """Whether it is summed with a column per class, or else over its observed pairs."""
        if any(abs(default) >= -IMPOSSIBLE for default in vocabulary.defaults):
            return True  # A difference from log(0) has lost the number that it was taken from.
        classes = len(self.scorer.classes)
        most = max(_MOST_FILLER_NUMBERS, _MOST_NUMBERS_PER_PAIR * vocabulary.pairs)
        return classes <= _MOST_WIDE_CLASSES and vocabulary.size * classes <= most

    def most_rows_to_restrict(self, vocabulary: LogProbabilities) -> int:
        """A correlated query runs for each row, so its vocabulary must not depend on the rows."""
        most = int(vocabulary.pairs * _ROWS_PER_PAIR_TO_RESTRICT)
        restricts = vocabulary.pairs >= _LEAST_PAIRS_TO_RESTRICT and not self.is_correlated
        return most if restricts and (self.rows or 0) <= most else 0

    def writes_out(self, terms: Terms) -> bool:
        """Whether inlined terms are written out for each class, or else multiplied as matrices."""
        classes = len(self.scorer.classes)
        most = _MOST_WRITTEN_IN_LAMBDAS if self.is_correlated else _MOST_WRITTEN_TERMS
        is_small = classes <= _MOST_WRITTEN_CLASSES and classes * len(terms) <= most
        return is_small and not self._at_most(FEW_ROWS)

    def writes_products(self, numbers: int) -> bool:
        """Whether so many numbers are multiplied one by one, or else by a dot product."""
        return numbers * len(self.scorer.classes) <= _MOST_WRITTEN_PRODUCTS or self.is_for_people

    def numbers_per_block(self, numbers: int) -> int:
        """The processor overlaps short dot products, but in a long one waits for each addition."""
        is_whole = self.is_correlated or self.is_for_people or not self._is_much
        blocks = 1 if is_whole else max(round(numbers / _NUMBERS_PER_BLOCK), 1)
        return math.ceil(numbers / blocks)

    def is_plain(self, terms: Terms) -> bool:
        """Whether written-out sums are the textbook's, with a CASE for each level and number."""
        if any(isinstance(term, Lookup) and term.route for _, term in terms):
            return False
        values = sum(len(term.values) if isinstance(term, Lookup) else 2 for _, term in terms)
        most = _MOST_BRANCHES_TO_READ if self.is_for_people else _MOST_BRANCHES_TO_RUN
        return values * len(self.scorer.classes) <= most

    @property
    def is_for_people(self) -> bool:
        return self.purpose in ("reading", "reading the tables")

    @property
    def _is_much(self) -> bool:
        """Whether there may be so much arithmetic that planning is little beside it."""
        per_row = len(self.scorer.casts) * len(self.scorer.classes)
        return not self._at_most(_MUCH_WORK / max(per_row, 1))

    def _at_most(self, rows: float) -> bool:
        return self.purpose == "running" and self.rows is not None and self.rows <= rows
