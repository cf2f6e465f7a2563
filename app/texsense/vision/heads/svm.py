"""Support vector machines. LIBSVM fits them from a kernel matrix, which all machines share."""

from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
lazy from sklearn.svm import SVC

from texsense.vision.heads.balance import BalancedHead
from texsense.vision.parts import Labelled, Tensors
from texsense.vision.reducers.kernels import (
    check_kernel_size,
    chi_squared_distances,
    squared_distances,
)
from texsense.vision.reducers.span import Floats, Scaled, affine, apply_affine, scale

# LIBSVM's own limit, which scikit-learn lifts.
_MOST_ITERATIONS = 10_000_000
_ROWS_AT_ONCE = 256


class Svm(BalancedHead, frozen=True):
    """Support vector machines with a linear, RBF or chi-squared kernel."""

    kind: Literal["svm"] = "svm"
    kernel: Literal["linear", "rbf", "chi-squared"] = Field(
        default="linear", description="Chi-squared is for histograms."
    )
    against: Literal["one", "rest"] = Field(
        default="one", description="A machine for each pair of classes, or for each class."
    )
    c: float = Field(default=1, ge=1e-6, le=1e6, description="The cost of a margin error.")
    gamma: float = Field(
        default=1,
        ge=1e-4,
        le=1e3,
        description="RBF and chi-squared are exp(-gamma d), where the distance d averages 1 "
        "between training images.",
    )

    def check_size(self, images: int) -> None:
        check_kernel_size(images, self.kind)

    def fit(self, data: Labelled) -> Tensors:
        self.check_size(len(data.features))
        scaled = scale(data.features, standardize=False)
        kernel, unit = self._training_kernel(scaled)
        if self.against == "one":
            machines = self._machine(kernel, data.targets, data)
            rows = machines.support_
            # scikit-learn turns LIBSVM's signs round when there are two classes.
            sign = -1 if data.classes == 2 else 1
            tensors = {
                "amounts": np.ascontiguousarray(sign * machines.dual_coef_.T),
                "bias": sign * machines.intercept_,
                "starts": np.cumsum([0, *machines.n_support_]),
            }
        else:
            amounts, bias = self._against_rest(kernel, data)
            if self.kernel == "linear":
                return affine(scaled, scaled.combine(amounts), bias)
            rows = np.flatnonzero(amounts.any(axis=1))
            tensors = {"amounts": amounts[rows], "bias": bias}
        centre = scaled.centre * (self.kernel != "chi-squared")
        support = data.features[rows] - centre
        return tensors | {"centre": centre, "support": support, "unit": np.array([unit])}

    def scores(self, tensors: Tensors, features: Floats) -> NDArray[np.float32]:
        if "weights" in tensors:
            return apply_affine(tensors, features)
        batches = np.array_split(features, len(features) // _ROWS_AT_ONCE + 1)
        return np.concatenate([self._scores(tensors, rows) for rows in batches], dtype=np.float32)

    def _scores(self, tensors: Tensors, features: Floats) -> Floats:
        rows, support = features - tensors["centre"], tensors["support"]
        if self.kernel == "linear":
            kernel = rows @ support.T
        else:
            distances = squared_distances if self.kernel == "rbf" else chi_squared_distances
            kernel = np.exp(-self.gamma / tensors["unit"] * distances(rows, support))
        if self.against == "one":
            return _votes(kernel, tensors)
        return np.asarray(kernel @ tensors["amounts"] + tensors["bias"])

    def _training_kernel(self, scaled: Scaled) -> tuple[Floats, float]:
        """And the mean distance between images."""
        if self.kernel == "linear":
            return scaled.gram(), 1
        if self.kernel == "rbf":
            distances = scaled.gram()
            lengths = distances.diagonal().copy()
            distances *= -2
            distances += lengths
            distances += lengths[:, None]
        else:
            # Stored by column, the bins that one histogram fills are quick to gather.
            distances = chi_squared_distances(scaled.features, np.asfortranarray(scaled.features))
        unit = max(float(distances.mean()), 1e-12)
        distances *= -self.gamma / unit
        return np.exp(distances, out=distances), unit

    def _against_rest(self, kernel: Floats, data: Labelled) -> tuple[Floats, Floats]:
        amounts, bias = np.zeros((len(kernel), data.classes)), np.zeros(data.classes)
        for target in range(data.classes):
            machine = self._machine(kernel, data.targets == target, data)
            amounts[machine.support_, target] = machine.dual_coef_[0]
            bias[target] = machine.intercept_[0]
            data.on_progress(target + 1, data.classes)
        return amounts, bias

    def _machine(self, kernel: Floats, targets: NDArray[Any], data: Labelled) -> Any:
        machine = SVC(C=self.c, kernel="precomputed", max_iter=_MOST_ITERATIONS)
        # The largest class keeps its cost: at a lower one, its machines can stop separating.
        weights = self.row_weights(data)
        return machine.fit(kernel, targets, weights / weights.min())


def _votes(kernel: Floats, tensors: Tensors) -> Floats:
    """Pairs won by each class. Its margins add less than half a vote, and so break ties."""
    amounts, starts = tensors["amounts"], tensors["starts"]
    # Each class's support vectors hold one amount for each of the other classes.
    pulls = np.stack([kernel[:, a:b] @ amounts[a:b] for a, b in pairwise(starts)], 1)
    classes = len(starts) - 1
    first, second = np.triu_indices(classes, 1)
    margins = np.zeros((len(kernel), classes, classes))
    margins[:, first, second] = pulls[:, first, second - 1] + pulls[:, second, first]
    margins[:, first, second] += tensors["bias"]
    margins -= margins.transpose(0, 2, 1)
    total = margins.sum(axis=2)
    return np.asarray((margins > 0).sum(axis=2) + total / (3 * (np.abs(total) + 1)))
