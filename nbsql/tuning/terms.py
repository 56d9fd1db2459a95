"""Held-out contributions of the balanced text model, which mirror kinds/balanced.sql."""

import math

import numpy as np
from numpy.typing import NDArray

from nbsql.tuning.arrays import Floats, Integers, totals
from nbsql.tuning.sample import FOLDS, Sample

_BITS_FOR_A_ROW = 16


class Terms:
    """One view of the sample's texts. Only the observed pairs of term and class are held."""

    def __init__(self, sample: Sample, rows: Integers, hashes: NDArray[np.uint64]) -> None:
        """A row and the hash of a term, for each term of each row. Repeats count once."""
        self._sample, classes = sample, len(sample.classes)
        # One sort of packed numbers groups the terms, and undoes whatever order threads left.
        packed = np.sort(hashes << np.uint64(_BITS_FOR_A_ROW) | rows.astype(np.uint64))
        packed = packed[np.diff(packed, prepend=~packed[:1]) > 0]
        rows = (packed & np.uint64(2**_BITS_FOR_A_ROW - 1)).astype(np.int64)
        terms = np.cumsum(np.diff(packed >> np.uint64(_BITS_FOR_A_ROW), prepend=packed[:1]) > 0)
        lengths = np.bincount(rows, minlength=len(sample))
        amounts = sample.weights / np.sqrt(np.maximum(lengths, 1))
        self.typical = float(amounts @ lengths / (sample.weights @ lengths)) if len(rows) else 1.0
        self._class_totals = sample.by_fold_and_class(amounts * lengths) * sample.unit

        is_judged = rows < sample.judged
        matters = (np.bincount(terms) > 1) & (np.bincount(terms, is_judged) > 0)
        kept = matters[terms]
        rows, terms, is_judged = rows[kept], (np.cumsum(matters) - 1)[terms[kept]], is_judged[kept]
        pairs, pair_of = np.unique(terms * classes + sample.labels[rows], return_inverse=True)
        by_fold = totals(
            sample.folds[rows] * len(pairs) + pair_of, amounts[rows], FOLDS, len(pairs)
        )
        self._counts = sample.without_fold(by_fold) * sample.unit
        self._pair_terms, self._pair_labels = np.divmod(pairs, classes)
        self._rows, self._terms = rows[is_judged], terms[is_judged]
        self._size = int(matters.sum())

    def contributions(self, typicals: list[float]) -> Floats:
        """For each setting of `typical`: of all terms alike, and times their entropy weights."""
        sample, classes = self._sample, len(self._sample.classes)
        sums = np.zeros((len(typicals), 2, classes * sample.judged))
        known = np.zeros(sample.judged)
        folds = sample.folds[self._rows]
        for fold in np.unique(folds):
            rows, terms = self._rows[folds == fold], self._terms[folds == fold]
            is_asked = np.bincount(terms, minlength=self._size) > 0
            pairs = np.flatnonzero(is_asked[self._pair_terms] & (self._counts[fold] > 0))
            pair_terms, labels = self._pair_terms[pairs], self._pair_labels[pairs]
            class_totals = np.maximum(self._class_totals[fold], 1e-9)
            balanced = self._counts[fold, pairs] * (class_totals.mean() / class_totals)[labels]
            # Each term of a row meets every class that has it.
            widths = np.bincount(pair_terms, minlength=self._size)
            repeats = widths[terms]
            met = np.repeat(np.cumsum(widths)[terms] - np.cumsum(repeats), repeats)
            met += np.arange(len(met))
            keys = labels[met] * sample.judged + np.repeat(rows, repeats)
            known += np.bincount(rows, repeats > 0, sample.judged)
            for (plain, weighted), typical in zip(sums, typicals, strict=True):
                lifts = np.log1p(balanced / (typical / 2))
                trusted = lifts * _entropy_weights(pair_terms, balanced, typical, classes)
                plain += np.bincount(keys, lifts[met], len(plain))
                weighted += np.bincount(keys, trusted[met], len(plain))
        return sums.reshape(len(typicals), 2, classes, -1) / np.sqrt(np.maximum(known, 1))


def _entropy_weights(terms: Integers, balanced: Floats, typical: float, classes: int) -> Floats:
    """Of each pair's term: 1 - the entropy of its classes / ln(classes)."""
    spread = typical / classes
    gains = (balanced + spread) * np.log(balanced + spread) - spread * math.log(spread)
    total = np.bincount(terms, balanced)[terms] + typical
    entropy = (
        np.log(total) - (np.bincount(terms, gains)[terms] + typical * math.log(spread)) / total
    )
    weights: Floats = 1 - entropy / math.log(classes)
    return weights
