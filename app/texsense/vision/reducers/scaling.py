"""Reducers that keep every feature and change its scale."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from texsense.vision.parts import Labelled, Reducer, Tensors
from texsense.vision.reducers.span import Floats, scale


class Standardize(Reducer, frozen=True):
    """Gives each feature a mean of 0 and a deviation of 1 on the training images."""

    kind: Literal["standardize"] = "standardize"

    def fit(self, data: Labelled) -> Tensors:
        scaled = scale(data.features, standardize=True)
        return {"centre": scaled.centre, "gain": scaled.gain}

    def reduce(self, tensors: Tensors, features: Floats) -> NDArray[np.float32]:
        return np.asarray((features - tensors["centre"]) * tensors["gain"], np.float32)


class Normalize(Reducer, frozen=True):
    """Raises each value to a power, keeping its sign, then gives each vector a length of 1."""

    kind: Literal["normalize"] = "normalize"
    power: float = Field(default=1, gt=0, le=1, description="0.5 takes square roots.")

    def fit(self, data: Labelled) -> Tensors:
        return {}

    def reduce(self, tensors: Tensors, features: Floats) -> NDArray[np.float32]:
        return power_normalize(features, self.power)


def power_normalize(values: Floats, power: float) -> NDArray[np.float32]:
    raised = np.copysign(np.abs(values) ** power, values)
    length = np.linalg.norm(raised, axis=-1, keepdims=True)
    return np.asarray(raised / np.maximum(length, 1e-30), np.float32)
