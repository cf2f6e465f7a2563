"""A Gaussian process whose covariance is a weighted sum of kernels, with exact leave-one-out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.optimize import minimize

Floats = NDArray[np.float64]

# The kernels' weights are few, so this many rows settle them.
_TUNING_ROWS = 300
_FOLDS = 4
# How far a weight's logarithm may stray from its expected share, as a standard deviation.
_SPREAD = 1.5
# Variances as shares of the target's: what no image explains, and one rater's whim.
_NOISE = np.array([0.05, 0.1])
_LEVEL_VARIANCE = 10.0


class Fit(NamedTuple):
    """A prediction is `level + sum(weights[k] * kernel[k](new, rows)) @ coefficients`."""

    level: float
    weights: Floats
    coefficients: Floats
    # Each row's prediction from all the others.
    held_out: Floats


def fit_process(
    kernels: Sequence[NDArray[np.floating]], shares: Floats, targets: Floats, votes: Floats
) -> Fit:
    """`shares` are the weights to expect. A target with more `votes` is less noisy."""
    mean = targets.mean()
    scaled = (targets - mean) / (targets.std() or 1.0)
    noises = np.stack([np.ones_like(votes), 1 / votes])
    rows = np.arange(len(targets))

    def fit_tuned_on(some: NDArray[np.intp]) -> Fit:
        sample = np.stack([kernel[np.ix_(some, some)] for kernel in kernels]).astype(np.float64)
        weights, noise = _tune(sample, noises[:, some], shares, scaled[some])
        covariance = np.diag(noise @ noises) + _LEVEL_VARIANCE
        for weight, kernel in zip(weights, kernels, strict=True):
            covariance += weight * kernel
        precision, _ = _invert(covariance)
        coefficients = precision @ (targets - mean)
        level = mean + _LEVEL_VARIANCE * coefficients.sum()
        return Fit(level, weights, coefficients, targets - coefficients / precision.diagonal())

    if len(rows) > _TUNING_ROWS:
        return fit_tuned_on(rows[np.linspace(0, len(rows) - 1, _TUNING_ROWS).astype(int)])
    # Among few rows, weights that were tuned on a row would flatter its held-out prediction.
    fit = fit_tuned_on(rows)
    for fold in range(_FOLDS):
        fit.held_out[fold::_FOLDS] = fit_tuned_on(rows[rows % _FOLDS != fold]).held_out[
            fold::_FOLDS
        ]
    return fit


def _tune(kernels: Floats, noises: Floats, shares: Floats, targets: Floats) -> list[Floats]:
    """The most probable weights of the kernels, and of the noises."""
    expected = np.log(np.concatenate([shares, _NOISE]))
    flat = kernels.reshape(len(kernels), -1)

    def cost(logs: Floats) -> tuple[float, Floats]:
        weights, noise = np.split(np.exp(logs), [len(kernels)])
        covariance = (weights @ flat).reshape(kernels.shape[1:]) + _LEVEL_VARIANCE
        precision, log_determinant = _invert(covariance + np.diag(noise @ noises))
        solved = precision @ targets
        slack = precision - np.outer(solved, solved)
        slopes = np.exp(logs) * np.concatenate([flat @ slack.ravel(), noises @ slack.diagonal()])
        stray = (logs - expected) / _SPREAD
        total = targets @ solved + log_determinant + stray @ stray
        return float(total) / 2, slopes / 2 + stray / _SPREAD

    bounds = [(log - 5, log + 6) for log in expected]
    options = {"maxiter": 25, "ftol": 1e-4}
    best = minimize(cost, expected, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return np.split(np.exp(best.x), [len(kernels)])


def _invert(covariance: Floats) -> tuple[Floats, float]:
    """Its inverse and the logarithm of its determinant."""
    factor = np.linalg.cholesky(covariance)
    lower, _ = lapack.dpotri(factor, lower=True)
    return lower + np.tril(lower, -1).T, 2 * np.log(factor.diagonal()).sum()
