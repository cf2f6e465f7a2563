"""Fits a predictor to rated images: arrays in, arrays out."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from texsense.estimates.choosing import Chosen, choose_model
from texsense.estimates.predictor import (
    FEWEST_RATED,
    Check,
    Features,
    Floats,
    Predictor,
    block_shares,
)
from texsense.vision.regression.kernels import Matrix, block_distances, likeness

# A resized or recompressed copy is closer than this. Unrelated images are about 2 apart.
_COPY_DISTANCE = 0.03


def fit_predictor(
    features: Features,
    attributes: Sequence[str],
    means: Floats,
    votes: Floats,
    bases: Floats,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[dict[str, Check], Predictor]:
    """One row an image and one column an attribute. `votes` is 0 where an image is unrated.

    The predictor's columns are the attributes whose check has a choice, in the given order.
    """
    standardize = features.standardizer()
    scores = standardize(features.matrix)
    apart = block_distances(scores, scores, features.widths)
    overall = np.average(apart, axis=0, weights=block_shares(len(apart))).astype(np.float32)
    means, votes = _merge_copies(overall, means, votes)
    np.fill_diagonal(overall, np.inf)
    kernels = list(map(likeness, apart))

    checks: dict[str, Check] = {}
    fitted: list[tuple[NDArray[np.intp], Chosen]] = []
    for column, key in enumerate(attributes):
        on_progress(column, len(attributes))
        rows = np.flatnonzero(votes[:, column])
        if len(rows) < FEWEST_RATED:
            continue
        pairs, base = np.ix_(rows, rows), bases[rows, column]
        chosen = choose_model(
            [kernel[pairs] for kernel in kernels],
            overall[pairs].min(1),
            None if np.isnan(base).any() else base,
            means[rows, column],
            votes[rows, column],
        )
        checks[key] = chosen.check
        if chosen.check.choice:
            fitted.append((rows, chosen))

    coefficients = np.zeros((len(scores), len(fitted)))
    block_weights = np.zeros((len(kernels), len(fitted)))
    for column, (rows, chosen) in enumerate(fitted):
        coefficients[rows, column] = chosen.model.coefficients
        block_weights[:, column] = chosen.model.weights
    needed = coefficients.any(1)
    return checks, Predictor(
        standardize.centre,
        standardize.spread,
        scores[needed],
        coefficients[needed],
        block_weights,
        levels=np.array([chosen.model.level for _, chosen in fitted]),
        slopes=np.array([chosen.model.slope for _, chosen in fitted]),
        margins=np.array([chosen.margin for _, chosen in fitted]),
    )


def _merge_copies(apart: Matrix, means: Floats, votes: Floats) -> tuple[Floats, Floats]:
    """Gives a copy's ratings to its original, so that neither vouches for the other."""
    originals = (apart < _COPY_DISTANCE).argmax(1)
    for row, original in enumerate(originals):
        originals[row] = originals[original]
    sums, merged = np.zeros(means.shape), np.zeros(means.shape)
    np.add.at(sums, originals, np.nan_to_num(means) * votes)
    np.add.at(merged, originals, votes)
    return sums / merged.clip(min=1), merged
