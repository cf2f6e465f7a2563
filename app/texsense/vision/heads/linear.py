"""Heads whose scores are a linear map of the features."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
lazy from scipy.optimize import minimize
lazy from scipy.special import log_softmax

from texsense.vision.heads.balance import BalancedHead
from texsense.vision.parts import Head, Labelled, Tensors
from texsense.vision.reducers.scatter import discriminants
from texsense.vision.reducers.span import Floats, Span, apply_affine, solve_damped

# Ridge shrinks the scores of a class of n images by about n / (n + this).
_SHRINKING_IMAGES = 2


class LinearHead(Head, frozen=True):
    standardize: bool = Field(default=True, description="Give each feature a deviation of 1 first.")

    def scores(self, tensors: Tensors, features: Floats) -> NDArray[np.float32]:
        return apply_affine(tensors, features)


class Logistic(LinearHead, BalancedHead, frozen=True):
    """Multinomial logistic regression."""

    kind: Literal["logistic"] = "logistic"
    c: float = Field(default=1, ge=1e-8, le=1e8, description="The inverse of the L2 penalty.")
    iterations: int = Field(default=300, ge=1, le=10_000, description="Of L-BFGS, at most.")

    def fit(self, data: Labelled) -> Tensors:
        span = Span(data.features, standardize=self.standardize)
        rows, shares = span.coordinates, self.row_weights(data)[:, None]
        members = np.eye(data.classes)[data.targets] * shares
        # Weights and biases then curve alike, whatever the features' unit.
        unit = np.sqrt(np.square(rows).mean() + 1 / (self.c * len(rows)))

        def loss(flat: Floats) -> tuple[float, Floats]:
            table = flat.reshape(-1, data.classes)
            weights, bias = table[:-1] / unit, table[-1]
            logs = log_softmax(rows @ weights + bias, axis=1)
            errors = np.exp(logs) * shares - members
            slopes = np.vstack([(rows.T @ errors + weights / self.c) / unit, errors.sum(axis=0)])
            value = np.vdot(weights, weights) / (2 * self.c) - np.vdot(logs, members)
            return float(value), slopes.ravel()

        start = np.zeros((rows.shape[1] + 1) * data.classes)
        options = {"maxiter": self.iterations, "ftol": 1e-8}
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
        table = best.x.reshape(-1, data.classes)
        return span.affine(table[:-1] / unit, table[-1])


class Ridge(LinearHead, BalancedHead, frozen=True):
    """Least squares on targets of 1 and -1, with an L2 penalty."""

    kind: Literal["ridge"] = "ridge"
    alpha: float = Field(
        default=1,
        ge=1e-8,
        le=1e8,
        description="The penalty, in units of the features' total variance.",
    )

    def fit(self, data: Labelled) -> Tensors:
        span = Span(data.features, standardize=self.standardize)
        rows, members = span.coordinates, np.eye(data.classes)[data.targets]
        penalty = self.alpha * (np.vdot(rows, rows) / len(rows) or 1)
        shares = self.row_weights(data)
        centre, level = shares @ rows / len(rows), shares @ members / len(rows)
        roots = np.sqrt(shares)[:, None]
        rows = rows - centre
        rows *= roots
        weights = solve_damped(rows.T @ rows, penalty, rows.T @ (roots * (members - level)))
        gain = 2 * self._lift(data)
        return span.affine(weights * gain, (level - centre @ weights) * gain - 1)

    def _lift(self, data: Labelled) -> Floats:
        """With more features than images, any weights fit every image, and so do little."""
        images, width = data.features.shape
        if not self.balanced or width <= images:
            return np.ones(data.classes)
        lift = 1 + _SHRINKING_IMAGES / np.bincount(data.targets)
        return np.asarray(lift / lift.min())


class ShrinkageLda(LinearHead, frozen=True):
    """Gaussian classes that share one covariance, shrunk towards a sphere."""

    kind: Literal["shrinkage-lda"] = "shrinkage-lda"
    shrinkage: float | None = Field(
        default=None, ge=0, le=1, description="Left out, it is Ledoit and Wolf's estimate."
    )

    def fit(self, data: Labelled) -> Tensors:
        span = Span(data.features, standardize=self.standardize)
        shares, means, directions = discriminants(span.coordinates, data, self.shrinkage)
        return span.affine(directions, np.log(shares) - (means * directions.T).sum(axis=1) / 2)
