"""The first two principal components of a space's normalized values."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 16_384
_NO_VARIANCE = 1e-12


class Projection(NamedTuple):
    # One row an axis. Places run from 0 to 1, and are 0.5 along an axis where nothing varies.
    places: NDArray[np.float32]
    loadings: NDArray[np.float64]
    explained: NDArray[np.float64]


def project(
    values: NDArray[np.float32], columns: list[int], spans: NDArray[np.float64]
) -> Projection:
    """`values` has one row an attribute. A missing value counts as its attribute's mean."""
    size = values.shape[1]
    places, loadings = np.full((2, size), 0.5, np.float32), np.zeros((2, len(columns)))
    explained = np.zeros(2)
    if not columns:
        return Projection(places, loadings, explained)
    parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, size, _ROWS_AT_ONCE)]
    means = np.array([np.nanmean(values[column], dtype=np.float64) for column in columns])

    def centred() -> Iterator[NDArray[np.float64]]:
        for part in parts:
            block = (values[columns, part].T - means) / spans[columns]
            block[np.isnan(block)] = 0
            yield block

    variances, vectors = np.linalg.eigh(np.sum([block.T @ block for block in centred()], axis=0))
    axes = min(2, np.count_nonzero(variances > _NO_VARIANCE * max(1, variances[-1])))
    for axis, vector in enumerate(vectors.T[::-1][:axes]):
        # A component's sign is arbitrary, so its heaviest attribute is made to grow along it.
        loadings[axis] = vector * np.sign(vector[np.abs(vector).round(9).argmax()])
        explained[axis] = variances[-1 - axis] / variances.sum()
    scores = np.hstack([loadings[:axes] @ block.T for block in centred()])
    places[:axes] = (scores - scores.min(1, keepdims=True)) / np.ptp(scores, 1, keepdims=True)
    return Projection(places, loadings, explained)
