"""Non-negative feature weights that minimise held-out log loss, by projected Newton steps."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from nbsql.tuning.arrays import Flags, Floats, totals
from nbsql.tuning.sample import FOLDS, Sample

_MOST_STEPS = 25
_LEAST_GAIN_IN_A_STEP = 1e-3
_MOST_HALVINGS = 20
_MOST_PIVOTS = 8
_JITTER = 1e-5

# A fold pulls on the weights through its own loss, and again through its counts in the others'.
# The second pull equals the first for a useless feature, and fades for a strong one.
_INFLUENCE = 1.5


class Penalty(NamedTuple):
    """ridge / 2 * (weight - centre)^2 + bar * weight, against the loss summed over rows."""

    centre: float
    ridge: float
    bar: float = 0.0


class Objective:
    """The penalised loss of the judged rows, whose evidence is a weighted sum of contributions."""

    def __init__(
        self, sample: Sample, contributions: Sequence[Floats], penalties: Sequence[Penalty]
    ) -> None:
        judged = sample.judged
        self._labels, self._votes = sample.labels[:judged], sample.votes[:judged]
        self._folds = sample.folds[:judged]
        sizes = totals(self._labels, self._votes, len(sample.classes))
        # The classes' shares among these rows, so that the weights hold under any priors.
        self._log_shares = np.log(np.maximum(sizes / sizes.sum(), 1e-13))[:, None]
        self._truth = np.arange(len(sizes))[:, None] == self._labels
        self._terms = contributions
        self._centres, self._ridges, self._bars = np.array(penalties).reshape(-1, 3).T

    def evidence(self, weights: Floats) -> Floats:
        """Scores without the prior, by class and row."""
        evidence = np.zeros(self._truth.shape)
        for index in np.flatnonzero(weights).tolist():
            evidence += weights[index] * self._terms[index]
        return evidence

    def probabilities(self, evidence: Floats) -> Floats:
        return softmax(evidence + self._log_shares)

    def likelihoods(self, evidence: Floats) -> Floats:
        """The probability that each row gives its own class."""
        return self.probabilities(evidence)[self._labels, np.arange(len(self._labels))]

    def errors(self, evidence: Floats) -> Floats:
        """Probabilities less the truth."""
        errors: Floats = self.probabilities(evidence) - self._truth
        return errors

    def loss(self, evidence: Floats) -> float:
        return -float(self._votes @ np.log(np.maximum(self.likelihoods(evidence), 1e-300)))

    def minimise(self, start: Floats | None = None) -> Floats:
        """The best weights."""
        weights = np.zeros(len(self._terms)) if start is None else start
        evidence = self.evidence(weights)
        value = self.loss(evidence) + self._penalty(weights)
        for _ in range(_MOST_STEPS):
            probabilities = self.probabilities(evidence)
            errors = (probabilities - self._truth) * self._votes
            gradient = np.array([np.vdot(term, errors) for term in self._terms])
            gradient += self._ridges * (weights - self._centres) + self._bars
            moving = (weights > 0) | (gradient < 0)
            step = np.zeros(len(weights))
            hessian = self._hessian(probabilities, moving)
            step[moving] = _newton_step(hessian, gradient[moving], weights[moving])
            change, before = self.evidence(step), value
            for size in 0.5 ** np.arange(_MOST_HALVINGS):
                tried = self.loss(evidence + size * change) + self._penalty(weights + size * step)
                if tried < value:
                    weights, evidence = weights + size * step, evidence + size * change
                    value = tried
                    break
            if before - value < _LEAST_GAIN_IN_A_STEP * value:
                break
        return weights

    def fresh_evidence(self, weights: Floats) -> Floats:
        """Each row's evidence under the weights that the other folds alone would have chosen.

        One Newton step from `weights` finds those closely enough.
        """
        evidence, used = self.evidence(weights), weights > 0
        folds = np.unique(self._folds)
        if len(folds) < 2 or not used.any():
            return evidence
        errors = self.errors(evidence) * self._votes
        hessian = self._hessian(self.probabilities(evidence), used)
        terms = list(compress(self._terms, used))
        slopes = np.array([totals(self._folds, (t * errors).sum(axis=0), FOLDS) for t in terms]).T
        shares = totals(self._folds, self._votes, FOLDS) / self._votes.sum()
        pulls = _INFLUENCE * (slopes - np.outer(shares, slopes.sum(axis=0)))
        steps = np.zeros(pulls.shape)
        for fold in folds:
            steps[fold] = _newton_step((1 - shares[fold]) * hessian, -pulls[fold], weights[used])
        for term, by_fold in zip(terms, steps.T, strict=True):
            evidence += by_fold[self._folds] * term
        return evidence

    def worth_their_price(self, weights: Floats, prices: Floats) -> Flags:
        """Which weights remain once the worst bargain has been dropped, again and again.

        The loss is taken as quadratic, so that the others can make up for one that goes.
        """
        kept = weights > 0
        inverse = np.linalg.inv(self._hessian(self.probabilities(self.evidence(weights)), kept))
        indexes, weights, prices = np.flatnonzero(kept), weights[kept], prices[kept]
        while len(priced := np.flatnonzero(prices)):
            gains = np.maximum(weights[priced], 0) ** 2 / (2 * inverse[priced, priced])
            if (gains >= prices[priced]).all():
                break
            worst = priced[np.round(gains / prices[priced], 9).argmin()]
            shift = inverse[worst] / inverse[worst, worst]
            weights = weights - shift * weights[worst]
            inverse = inverse - np.outer(shift, inverse[worst])
            kept[indexes[worst]], prices[worst] = False, 0
        return kept

    def _penalty(self, weights: Floats) -> float:
        return float(self._ridges @ (weights - self._centres) ** 2 / 2 + self._bars @ weights)

    def _hessian(self, probabilities: Floats, among: Flags) -> Floats:
        """The covariance of the terms under each row's probabilities, summed over rows."""
        is_binary = len(probabilities) == 2
        scales = np.sqrt(self._votes * (probabilities.prod(axis=0) if is_binary else probabilities))
        # Single precision halves the time. With the jitter it only bends the path to the minimum.
        spreads = np.empty((among.sum(), scales.size), dtype=np.float32)
        for spread, term in zip(spreads, compress(self._terms, among), strict=True):
            away = (
                term[1] - term[0]
                if is_binary
                else term - np.einsum("cr,cr->r", term, probabilities)
            )
            np.multiply(away, scales, out=spread.reshape(scales.shape), casting="same_kind")
        products = spreads @ spreads.T
        hessian: Floats = products + np.diag(self._ridges[among] + _JITTER * products.diagonal())
        return hessian


def softmax(scores: Floats) -> Floats:
    """Probabilities by class and row."""
    odds: Floats = np.exp(scores - scores.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


def _newton_step(hessian: Floats, gradient: Floats, weights: Floats) -> Floats:
    """To the least of the quadratic among non-negative weights, by block pivoting."""
    pull = hessian @ weights - gradient
    free = np.ones(len(weights), dtype=bool)
    for pivots in range(_MOST_PIVOTS + len(weights) + 1):
        target = np.zeros(len(weights))
        target[free] = np.linalg.solve(hessian[np.ix_(free, free)], pull[free])
        # Pivoting can cycle, so in the end weights may only leave.
        entering = ~free & (hessian @ target < pull) & (pivots < _MOST_PIVOTS)
        if not entering.any() and (target >= 0).all():
            break
        free = (target > 0) | entering
    return target - weights
