"""Distances between all rows of two matrices."""

import numpy as np

from texsense.errors import BadInput, TooLarge
from texsense.vision.reducers.span import Floats

# The kernel matrix of so many images takes 2 GB.
MOST_KERNEL_IMAGES = 16_000


def check_kernel_size(images: int, kind: str) -> None:
    if images > MOST_KERNEL_IMAGES:
        raise TooLarge(
            f"{kind} compares every pair of images, so it takes at most {MOST_KERNEL_IMAGES:,}. "
            f"There are {images:,}.",
            field="recipe",
            mend="Train on fewer images, or use a recipe with a logistic, ridge or mlp head.",
        )


def squared_distances(left: Floats, right: Floats) -> Floats:
    """Centre both first: the expansion loses the digits of a large offset."""
    squares: Floats = left @ right.T
    squares *= -2
    squares += np.einsum("ij,ij->i", left, left)[:, None]
    squares += np.einsum("ij,ij->i", right, right)
    return np.maximum(squares, 0, out=squares)


def chi_squared_distances(left: Floats, right: Floats) -> Floats:
    """The sum of (x - y)^2 / (x + y), visiting only the filled bins of each left histogram."""
    if min(left.min(initial=0), right.min(initial=0)) < 0:
        raise BadInput(
            "The chi-squared kernel is for histograms, but some features are negative.",
            field="recipe",
            mend='Use kernel = "rbf", or remove the reducers.',
        )
    distances = left.sum(axis=1, dtype=np.float64)[:, None] + right.sum(axis=1, dtype=np.float64)
    for row, histogram in zip(distances, left, strict=True):
        filled = np.flatnonzero(histogram)
        ours, theirs = histogram[filled].astype(np.float64), right[:, filled]
        row -= 4 * (theirs / (theirs + ours)) @ ours
    return np.asarray(np.maximum(distances, 0, out=distances))
