"""An honest look at the tuned model: how sure it should be, and how often it will be right."""

from typing import NamedTuple

import numpy as np

from nbsql.tuning.arrays import Flags, Floats, ranks, totals
from nbsql.tuning.sample import Sample
from nbsql.tuning.search import Fit
from nbsql.tuning.weights import Objective, Penalty, softmax

_SHARPNESS_RIDGE = 3.0
_MOST_SHARPNESS = 2.0
_LATEST_FOLDS = 2
_RARE_SHARE = 0.2


class Verdict(NamedTuple):
    sharpness: float
    """The factor on all weights that calibrates the probabilities: 1 / temperature."""
    accuracy: float
    roc_auc: float | None
    """Of the smallest class against the rest, if it is rare."""


def judge(fit: Fit) -> Verdict:
    """On rows that were held out of the counts, the trees and the weights alike."""
    sample, evidence = fit.sample, fit.objective.fresh_evidence(fit.weights)
    scaling = Objective(sample, [evidence], [Penalty(1, _SHARPNESS_RIDGE)])
    sharpness = min(float(scaling.minimise(np.ones(1))[0]), _MOST_SHARPNESS)
    labels, folds = sample.labels[: sample.judged], sample.folds[: sample.judged]
    # The classes are as common again as they are among all the rows.
    votes = sample.votes[: sample.judged] / sample.draw.boosts[labels]
    if sample.in_time_order:
        votes = votes * (folds > folds.max() - _LATEST_FOLDS)
    log_priors = np.log(np.maximum(sample.classes.priors, 1e-300))[:, None]
    scores = sharpness * evidence + log_priors
    probabilities = softmax(scores)
    hits = np.round(probabilities, 9).argmax(axis=0) == labels
    accuracy = max(np.average(hits - _owed_to_own_label(sample, scores), weights=votes), 0.0)
    # About as many new rows will be of a class that the model lacks (Good and Turing).
    accuracy *= 1 - sample.lone_share
    shares = sample.classes.shares
    smallest = int(np.argmin(shares))
    is_rare = shares[smallest] < _RARE_SHARE * 2 / len(shares)
    area = _roc_auc(probabilities[smallest], labels == smallest, votes) if is_rare else None
    return Verdict(sharpness, round(float(accuracy), 4), area)


def _owed_to_own_label(sample: Sample, scores: Floats) -> Floats:
    """Each row's chance of being right only because the prior has counted it.

    It lifts its class of n rows by 1 / n, which matters as often as the prior's own noise brings
    its lead to zero. Simply leaving it out would make every row lose among classes that tie.
    """
    labels = sample.labels[: sample.judged]
    if not np.allclose(sample.classes.priors, sample.classes.shares):
        return np.zeros(len(labels))
    is_own = np.arange(len(scores))[:, None] == labels
    leads = scores.T[is_own.T] - np.where(is_own, -np.inf, scores).max(axis=0)
    sizes = totals(sample.labels, sample.support, len(scores))[labels]
    variances = 2 / sizes
    densities = np.exp(-(leads**2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
    chances: Floats = densities / sizes
    return chances


def _roc_auc(scores: Floats, is_positive: Flags, votes: Floats) -> float | None:
    """How often a positive row outranks a negative one. A tie counts half."""
    positions = ranks(np.round(scores, 12))
    positives, negatives = (
        totals(positions, votes * side, positions.max() + 1) for side in (is_positive, ~is_positive)
    )
    pairs = positives.sum() * negatives.sum()
    won = positives @ (np.cumsum(negatives) - negatives / 2)
    return round(float(won / pairs), 4) if pairs else None
