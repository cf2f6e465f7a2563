"""Which rows to observe next, so that a Gaussian process learns the most."""

import numpy as np
from numpy.typing import NDArray

_NOISE = 0.2


def most_informative(kernel: NDArray[np.floating], observed: int, count: int) -> list[int]:
    """The first `observed` rows are known. Of the rest, counted from 0, the best come first.

    Each pick removes the most variance from all the rest, so it is unlike what is known, yet
    typical of many. The most uncertain row would be an outlier, which teaches little.
    """
    full = kernel.astype(np.float64) + 10.0  # the mean is unknown too
    known, across = full[:observed, :observed], full[:observed, observed:]
    covariance = full[observed:, observed:]
    covariance -= across.T @ np.linalg.solve(known + _NOISE * np.eye(observed), across)
    picks: list[int] = []
    for _ in range(min(count, len(covariance))):
        variances = covariance.diagonal() + _NOISE
        gains = np.einsum("ij,ij->i", covariance, covariance) / variances
        gains[picks] = -1
        pick = int(gains.argmax())
        covariance -= np.outer(covariance[pick], covariance[pick] / variances[pick])
        picks.append(pick)
    return picks
