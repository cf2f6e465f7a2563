"""Neighbourhood component feature selection (Yang, Wang and Zuo)."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from texsense.vision.parts import Labelled, Reducer, Tensors
from texsense.vision.reducers.span import Floats, scale

_IMAGES_A_STEP = 4
_NEIGHBOURS = 256
_RATE = 0.1
# The mean distance at the start. Much more, and the nearest image takes all of the probability.
_FIRST_DISTANCE = 20


class Nca(Reducer, frozen=True):
    """Weighs each feature so that an image's neighbours share its class, and keeps the heaviest."""

    kind: Literal["nca"] = "nca"
    components: int = Field(default=1024, ge=1, le=65536, description="At most so many are kept.")
    penalty: float = Field(default=0.001, ge=0, le=10, description="On the sum of the weights.")
    steps: int = Field(default=200, ge=1, le=10_000, description="Of stochastic gradient ascent.")

    def fit(self, data: Labelled) -> Tensors:
        scaled = scale(data.features, standardize=True)
        rows = (data.features - scaled.centre) * scaled.gain
        weights = self._weights(rows, data) * (scaled.gain > 0)
        kept = np.argsort(-weights, kind="stable")[: self.components]
        # The method's own roots of the weights, at a length that suits any head.
        gain = np.sqrt(weights[kept] / np.maximum(weights[kept].sum(), 1e-30)) * scaled.gain[kept]
        return {"kept": kept, "centre": scaled.centre[kept], "gain": gain.astype(np.float32)}

    def reduce(self, tensors: Tensors, features: Floats) -> NDArray[np.float32]:
        kept = features[:, tensors["kept"]]
        return np.asarray((kept - tensors["centre"]) * tensors["gain"], np.float32)

    def _weights(self, rows: Floats, data: Labelled) -> Floats:
        """Each is the square of a free parameter. Steps are scaled for each, as in RMSprop."""
        rng = np.random.default_rng(data.seed)
        first = np.sqrt(_FIRST_DISTANCE / rows.shape[1])
        roots = np.full(rows.shape[1], first, np.float32)
        squares = np.zeros_like(roots)
        for step in range(1, self.steps + 1):
            drawn = rng.permutation(len(rows))[: _NEIGHBOURS + 1]
            batch, targets = rows[drawn], data.targets[drawn]
            images = range(min(_IMAGES_A_STEP, len(drawn)))
            slope = np.mean([agreement_slope(batch, targets, i, roots**2) for i in images], axis=0)
            slope = 2 * roots * (slope - self.penalty)
            squares += (slope**2 - squares) / min(step, 50)
            roots += _RATE * first * slope / (np.sqrt(squares) + 1e-12)
            data.on_progress(step, self.steps)
        return roots**2


def agreement_slope(rows: Floats, targets: NDArray[np.intp], image: int, weights: Floats) -> Floats:
    """By each weight, of the chance that a neighbour drawn by exp(-distance) shares the class."""
    gaps = rows - rows[image]
    distances = np.abs(gaps, out=gaps) @ weights
    distances[image] = np.inf
    chances = np.exp(distances.min() - distances)
    chances /= chances.sum()
    agreeing = chances * (targets == targets[image])
    return np.asarray((agreeing.sum() * chances - agreeing) @ gaps)
