"""How alike images are, in each block of their features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

# So that one wild feature of a strange image doesn't make it unlike everything.
_FURTHEST = 4.0
_FALLOFF = 0.25


@dataclass(frozen=True)
class Standardizer:
    centre: Matrix
    spread: Matrix

    def __call__(self, features: Matrix) -> Matrix:
        """A missing feature, NaN, counts as average."""
        scores = np.nan_to_num((features - self.centre) / self.spread)
        return scores.clip(-_FURTHEST, _FURTHEST).astype(np.float32)


def distances(left: Matrix, right: Matrix) -> Matrix:
    """Mean squared differences, which average 2 between unrelated standardized rows."""
    first, second = left.astype(np.float64), right.astype(np.float64)
    squares = (first * first).sum(1)[:, None] + (second * second).sum(1) - 2 * first @ second.T
    return np.asarray(squares.clip(min=0) / left.shape[1], np.float32)


def block_distances(left: Matrix, right: Matrix, widths: Sequence[int]) -> list[Matrix]:
    cuts = np.cumsum(widths)[:-1]
    return list(map(distances, np.hsplit(left, cuts), np.hsplit(right, cuts), strict=True))


def likeness(apart: Matrix) -> Matrix:
    """A Gaussian kernel, scaled so that it varies by about 1 among unrelated rows."""
    return np.asarray(np.exp(-_FALLOFF * apart) / -np.expm1(-2 * _FALLOFF), np.float32)
