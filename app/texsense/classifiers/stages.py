"""The parts that learn, one after another: the encoder, the reducers and the head."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from texsense.classifiers.method import Recipe
from texsense.classifiers.shelf import OnDemand
from texsense.vision.parts import Labelled, Matrix, Tensors, Vector


@dataclass(frozen=True)
class Lesson:
    """What the parts learn besides the features, and who hears of their progress."""

    targets: NDArray[np.intp]
    seed: int
    on_progress: Callable[[int, int], None]

    def on(self, features: Matrix) -> Labelled:
        self.on_progress(0, 1)  # where a cancelled job stops, if a part reports nothing
        return Labelled(features, self.targets, self.seed, self.on_progress)


def fit_encoder(recipe: Recipe, rows: Sequence[Vector], seed: int) -> Tensors:
    if recipe.encoder is None:
        return {}
    return recipe.encoder.fit(OnDemand(recipe.descriptors[0].unpack, rows), seed)


def encode(recipe: Recipe, tensors: Tensors, rows: Sequence[Vector]) -> Matrix:
    """One vector an image."""
    if (encoder := recipe.encoder) is not None:
        unpack = recipe.descriptors[0].unpack
        rows = OnDemand(lambda row: encoder.encode(tensors, unpack(row)), rows)
    # Filled in place: stacking a list would hold every vector twice.
    first = rows[0]
    vectors = np.empty((len(rows), len(first)), np.float32)
    for at in range(len(rows)):
        vectors[at] = rows[at] if at else first
    return vectors
