"""Linear methods that cost no more than the number of images allows, however many the features.

What they learn lies in the span of the training rows, so they work on coordinates in that span.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.linalg import cho_factor, cho_solve, solve_triangular
lazy from scipy.linalg.lapack import dpstrf

from texsense.vision.parts import Tensors

Floats = NDArray[np.floating[Any]]

_COLUMNS_AT_ONCE = 2048
# Of the largest variance. Below it lies only the rounding of float32 features.
NEGLIGIBLE = 1e-10


@dataclass(frozen=True)
class Scaled:
    """Training features less their mean, times `gain`, with no copy of the whole matrix."""

    features: Floats
    centre: Floats
    gain: Floats

    def gram(self) -> Floats:
        products = np.zeros((len(self.features),) * 2)
        for block in map(self.columns, self.blocks()):
            products += block @ block.T
        return products

    def combine(self, amounts: Floats) -> Floats:
        """Sums of the rows: one column for each column of `amounts`."""
        return np.concatenate([self.columns(block).T @ amounts for block in self.blocks()])

    def columns(self, block: slice) -> Floats:
        return (self.features[:, block] - self.centre[block].astype(np.float64)) * self.gain[block]

    def blocks(self) -> list[slice]:
        starts = range(0, len(self.centre), _COLUMNS_AT_ONCE)
        return [slice(start, start + _COLUMNS_AT_ONCE) for start in starts]


def scale(features: Floats, *, standardize: bool) -> Scaled:
    """Standardizing gives a constant feature no weight, whatever value it takes later."""
    centre = features.mean(axis=0, dtype=np.float64).astype(np.float32)
    plain = Scaled(features, centre, np.ones(len(centre), np.float32))
    if not standardize:
        return plain
    spread = np.concatenate([plain.columns(block).std(axis=0) for block in plain.blocks()])
    varies = spread > 1e-6 * np.abs(centre) + 1e-12
    return Scaled(features, centre, (varies / np.where(varies, spread, 1)).astype(np.float32))


class Span:
    """`coordinates` keeps the scaled rows' inner products, in at most as many columns as rows."""

    def __init__(self, features: Floats, *, standardize: bool) -> None:
        self._scaled = scale(features, standardize=standardize)
        self._basis_rows = None
        self.coordinates: Floats
        if features.shape[1] <= len(features):
            self.coordinates = self._scaled.columns(slice(None))
            return
        gram = self._scaled.gram()
        if not gram.any():
            gram[0, 0] = 1e-30  # one direction, of no length
        # Pivoted Cholesky finds the rank, at a small part of the cost of eigenvectors.
        factor, order, rank, _ = dpstrf(gram, tol=NEGLIGIBLE * gram.max(), lower=True)
        self.coordinates = np.tril(factor[:, :rank])[np.argsort(order)]
        self._basis_rows = order[:rank] - 1

    def affine(self, weights: Floats, bias: Floats | float = 0) -> Tensors:
        """`coordinates @ weights + bias` as a map of the features, for `apply_affine`."""
        if (rows := self._basis_rows) is not None:
            amounts = np.zeros((len(self.coordinates), weights.shape[1]))
            amounts[rows] = solve_triangular(self.coordinates[rows].T, weights)
            weights = self._scaled.combine(amounts)
        return affine(self._scaled, weights, bias)


def affine(scaled: Scaled, weights: Floats, bias: Floats | float) -> Tensors:
    return {
        "centre": scaled.centre,
        "weights": np.ascontiguousarray(weights * scaled.gain[:, None], np.float32),
        "bias": np.full(weights.shape[1], bias, np.float32),
    }


def apply_affine(tensors: Tensors, features: Floats) -> NDArray[np.float32]:
    mapped = (features - tensors["centre"]) @ tensors["weights"] + tensors["bias"]
    return np.asarray(mapped, np.float32)


def solve_damped(matrix: Floats, damping: float, targets: Floats) -> Floats:
    """With `damping` added to the diagonal of a symmetric matrix, which is overwritten."""
    matrix[np.diag_indices_from(matrix)] += max(damping, NEGLIGIBLE * float(matrix.max()))
    return np.asarray(cho_solve(cho_factor(matrix.T, overwrite_a=True), targets))
