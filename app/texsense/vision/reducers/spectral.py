"""Kernel spectral regression (Cai, He and Han)."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from texsense.vision.parts import Labelled, Reducer, Tensors
from texsense.vision.reducers.kernels import check_kernel_size, squared_distances
from texsense.vision.reducers.span import Floats, scale, solve_damped


class SpectralRegression(Reducer, frozen=True):
    """Kernel spectral regression: a nonlinear map that draws each class together."""

    kind: Literal["ksr"] = "ksr"
    width: float = Field(
        default=3,
        ge=1e-3,
        le=1e4,
        description="t in the heat kernel exp(-d / t). d is the mean squared difference of "
        "standardized features.",
    )
    alpha: float = Field(default=0.01, ge=1e-8, le=1e4, description="The ridge penalty.")

    def check_size(self, images: int) -> None:
        check_kernel_size(images, self.kind)

    def fit(self, data: Labelled) -> Tensors:
        self.check_size(len(data.features))
        scaled = scale(data.features, standardize=True)
        anchors = scaled.columns(slice(None))
        weights = solve_damped(self._kernel(anchors, anchors), self.alpha, responses(data))
        return {
            "centre": scaled.centre,
            "gain": scaled.gain,
            "anchors": anchors,
            "weights": np.ascontiguousarray(weights),
        }

    def reduce(self, tensors: Tensors, features: Floats) -> NDArray[np.float32]:
        rows = (features.astype(np.float64) - tensors["centre"]) * tensors["gain"]
        return np.asarray(self._kernel(rows, tensors["anchors"]) @ tensors["weights"], np.float32)

    def _kernel(self, left: Floats, right: Floats) -> Floats:
        kernel = squared_distances(left, right)
        kernel /= -self.width * left.shape[1]
        return np.exp(kernel, out=kernel)


def responses(data: Labelled) -> Floats:
    """The leading eigenvectors of the graph that joins each class, less the constant one.

    With edges of 1 / class size these span the class indicators, so no eigenproblem is solved.
    """
    members = np.eye(data.classes)[data.targets]
    return np.linalg.qr(np.column_stack([np.ones(len(members)), members[:, :-1]])).Q[:, 1:]
