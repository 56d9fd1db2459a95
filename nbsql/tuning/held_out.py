"""What a feature would add to the scores of rows whose fold it has not counted.

Each function mirrors a kind's formula for all folds at once, and gives an array of classes by
judged rows. What all classes share is left out.
"""

import numpy as np

from nbsql.kinds.covariance import SQUASH, shrunk_covariances
from nbsql.tuning.arrays import Floats, Integers, totals
from nbsql.tuning.sample import FOLDS, Sample

# Without smoothing a count of zero rules a class out, and no weight could undo that.
_LEAST_LOG_PROBABILITY = -30.0


def of_cells(sample: Sample, cells: Integers, pseudo_rows: float) -> Floats:
    """For levels, bins or leaves."""
    classes, judged = len(sample.classes), sample.judged
    present = np.bincount(cells) > 0
    # Cells that no judged row has are pooled: only their total matters.
    asked = np.bincount(cells[:judged], minlength=len(present)) > 0
    renumbered: Integers = np.cumsum(asked, dtype=np.int64) * asked.astype(np.int64)
    cells, width = renumbered[cells], int(asked.sum()) + 1
    keys = (sample.folds * classes + sample.labels) * width + cells
    counts = sample.without_fold(totals(keys, sample.weights, FOLDS, classes, width))
    sizes, levels = counts.sum(axis=2, keepdims=True), float(present.sum())
    if smoothing := sample.textbook:
        pseudo, levels = np.array(smoothing.alpha / sample.unit), smoothing.smoothing_k or levels
    else:
        pseudo = pseudo_rows * sample.shares[:, None]
    likelihoods = (counts + pseudo) / np.maximum(sizes + pseudo * levels, 1e-300)
    logs = np.log(np.maximum(likelihoods, np.exp(_LEAST_LOG_PROBABILITY)))
    logs *= counts.any(axis=1, keepdims=True)
    by_class: Floats = logs.transpose(1, 0, 2).reshape(classes, -1)
    return by_class.take(sample.folds[:judged] * width + cells[:judged], axis=1)


def of_trend(sample: Sample, numbers: Floats) -> Floats:
    """For a Gaussian with one variance for all classes. `numbers` are standardised."""
    present = ~np.isnan(numbers)
    x, weights = np.where(present, numbers, 0), sample.weights * present
    n, sums, squares = (sample.by_fold_and_class(weights * each) for each in (1, x, x * x))
    n_all = np.maximum(n.sum(axis=1), 1e-300)
    centres = sums.sum(axis=1) / n_all
    means = np.where(n > 0, sums / np.maximum(n, 1e-300), centres[:, None])
    spreads = squares.sum(axis=1) / n_all - centres**2
    within = (squares - sums * means).sum(axis=1)
    variances = (within * sample.unit + spreads) / (n_all * sample.unit + 1)
    slopes = (means / np.where(spreads > 1e-9, variances, np.inf)[:, None]).T
    folds, judged = sample.folds[: sample.judged], slice(sample.judged)
    offsets = (slopes * means.T / 2).take(folds, axis=1)
    contributions: Floats = slopes.take(folds, axis=1) * x[judged] - offsets * present[judged]
    return contributions


def of_covariance(sample: Sample, numbers: Floats) -> Floats:
    """For a Gaussian with covariance. `numbers` are rows by columns, and standardised."""
    missing, numbers = np.isnan(numbers).mean(axis=1), np.nan_to_num(numbers)
    moments = sample.without_fold(_cross_products(sample, numbers))
    contributions = np.zeros((len(sample.classes), sample.judged))
    for fold in np.unique(sample.folds[: sample.judged]):
        n = moments[fold, :, :1, :1]
        means = moments[fold, :, :1, 1:] / np.maximum(n, 1e-300)
        scatters = moments[fold, :, 1:, 1:] - n * means * means.transpose(0, 2, 1)
        factors = np.linalg.cholesky(shrunk_covariances(n.ravel(), scatters))
        whitening = np.linalg.inv(factors).transpose(0, 2, 1)
        log_scales = np.log(np.diagonal(factors, axis1=1, axis2=2)).sum(axis=1, keepdims=True)
        rows = np.flatnonzero(sample.folds[: sample.judged] == fold)
        whitened = (numbers[rows] - means) @ whitening
        densities = -np.einsum("crj,crj->cr", whitened, whitened) / 2 - log_scales
        # A missing number takes its share of the log-density at the centre with it.
        densities += missing[rows] * (((means @ whitening) ** 2).sum(axis=2) / 2 + log_scales)
        contributions[:, rows] = -SQUASH * np.log1p((densities.max(axis=0) - densities) / SQUASH)
    return contributions


def _cross_products(sample: Sample, numbers: Floats) -> Floats:
    """By fold and class, of (1, numbers): so the count and the sums come along."""
    classes, width = len(sample.classes), numbers.shape[1] + 1
    keys = sample.folds * classes + sample.labels
    scaled = np.column_stack([np.ones(len(keys)), numbers]) * np.sqrt(sample.weights)[:, None]
    ends = np.cumsum(np.bincount(keys, minlength=FOLDS * classes))
    blocks = np.split(scaled[np.argsort(keys, kind="stable")], ends[:-1])
    return np.array([block.T @ block for block in blocks]).reshape(FOLDS, classes, width, width)
