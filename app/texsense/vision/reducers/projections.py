"""Principal components and Fisher's discriminants. One after the other they are Fisherfaces."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
lazy from scipy.linalg import eigh

from texsense.vision.parts import Labelled, Reducer, Tensors
from texsense.vision.reducers.scatter import discriminants
from texsense.vision.reducers.span import NEGLIGIBLE, Floats, Span, apply_affine


class Pca(Reducer, frozen=True):
    """Keeps the directions in which the training images vary most."""

    kind: Literal["pca"] = "pca"
    components: int = Field(default=128, ge=1, le=8192, description="At most so many are kept.")
    whiten: bool = Field(default=False, description="Give each component a variance of 1.")

    def fit(self, data: Labelled) -> Tensors:
        span = Span(data.features, standardize=False)
        rows = span.coordinates
        variances, axes = _leading(rows.T @ rows / (len(rows) - 1), self.components)
        return span.affine(axes / np.sqrt(variances) if self.whiten else axes)

    def reduce(self, tensors: Tensors, features: Floats) -> NDArray[np.float32]:
        return apply_affine(tensors, features)


class Lda(Reducer, frozen=True):
    """Keeps the directions that best part the classes: one fewer than there are classes."""

    kind: Literal["lda"] = "lda"
    shrinkage: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="How far the covariance within classes moves to a sphere. "
        "Left out, it is Ledoit and Wolf's estimate.",
    )

    def fit(self, data: Labelled) -> Tensors:
        span = Span(data.features, standardize=False)
        shares, means, directions = discriminants(span.coordinates, data, self.shrinkage)
        # The scatter between classes has their number as its rank, so the eigenproblem is as small.
        weighted = directions * np.sqrt(shares)
        ratios, mixtures = _leading(np.sqrt(shares)[:, None] * means @ weighted, data.classes - 1)
        return span.affine(weighted @ mixtures / np.sqrt(ratios))

    def reduce(self, tensors: Tensors, features: Floats) -> NDArray[np.float32]:
        return apply_affine(tensors, features)


def _leading(matrix: Floats, wanted: int) -> tuple[Floats, Floats]:
    """Eigenvalues above zero, from the largest, and their vectors. Always at least one."""
    values, vectors = eigh(matrix, subset_by_index=(max(len(matrix) - wanted, 0), len(matrix) - 1))
    if values[-1] <= 1e-30:
        return np.ones(1), np.zeros((len(matrix), 1))
    kept = np.flatnonzero(values > NEGLIGIBLE * values[-1])[::-1]
    return values[kept], vectors[:, kept]
