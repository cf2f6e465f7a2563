"""Encodings of how the local features differ from their words."""

from typing import Literal

import numpy as np
from pydantic import Field

from texsense.vision.encoders.dictionary import (
    learn_words,
    nearest_words,
    soft_assignments,
    softmax,
    spread_over_words,
)
from texsense.vision.encoders.pyramid import (
    Cells,
    Neighbours,
    PyramidEncoder,
    Sharpness,
    Words,
    shares_by_cell,
)
from texsense.vision.parts import Tensors
from texsense.vision.reducers.span import Floats

_EM_STEPS = 15
# Of the mean variance. Without it, a channel that was silent in training would drown the others.
VARIANCE_FLOOR = 0.01


class SuperVector(PyramidEncoder, frozen=True):
    """Each word's share of the local features, and their mean offset from it."""

    kind: Literal["super-vector"] = "super-vector"
    words: Words = 1
    neighbours: Neighbours = 20
    sharpness: Sharpness = 10
    balance: float = Field(
        default=0.1, ge=0, le=100, description="The weight of the shares against the offsets."
    )

    def values_a_word(self, width: int) -> int:
        return width + 1

    def pool(self, tensors: Tensors, values: Floats, cells: Cells) -> Floats:
        assignments = soft_assignments(values, tensors, self.neighbours, self.sharpness)
        shares = shares_by_cell(assignments, cells)
        mass = shares.sum(axis=2, keepdims=True)
        offsets = (shares @ values - mass * tensors["words"]) / np.sqrt(tensors["variance"])
        return np.asarray(np.dstack([self.balance * mass, offsets]) / np.sqrt(mass + 1e-20))


class Fisher(PyramidEncoder, frozen=True):
    """The Fisher vector: how the local features pull a Gaussian mixture's means and deviations."""

    kind: Literal["fisher"] = "fisher"
    words: Words = 1

    def values_a_word(self, width: int) -> int:
        return 2 * width

    def learn(self, sample: Floats, seed: int) -> Tensors:
        """Expectation maximization with diagonal covariances, starting from k-means."""
        start = learn_words(sample, self.words, seed)
        values = sample - start["centre"]
        squares = np.square(values)
        floor = VARIANCE_FLOOR * start["variance"] / values.shape[1]
        nearest, _ = nearest_words(values, start["words"], 1)
        assignments = spread_over_words(nearest, 1, len(start["words"]))
        for _step in range(_EM_STEPS if self.words > 1 else 1):
            mass = assignments.sum(axis=0)[:, None] + 1e-6
            means = assignments.T @ values / mass
            variances = (assignments.T @ squares / mass - means**2).clip(min=0) + floor
            mixture = {"priors": mass[:, 0] / mass.sum(), "means": means, "variances": variances}
            assignments = posteriors(mixture, values, squares)
        return mixture | {"centre": start["centre"]}

    def pool(self, tensors: Tensors, values: Floats, cells: Cells) -> Floats:
        means, variances, squares = tensors["means"], tensors["variances"], np.square(values)
        shares = shares_by_cell(posteriors(tensors, values, squares), cells)
        mass, first, second = shares.sum(axis=2, keepdims=True), shares @ values, shares @ squares
        by_mean = (first - mass * means) / np.sqrt(variances)
        by_deviation = (second - 2 * means * first + mass * means**2) / variances - mass
        pulls = np.dstack([by_mean, by_deviation * 0.5**0.5])
        return np.asarray(pulls / np.sqrt(tensors["priors"])[:, None])


def posteriors(mixture: Tensors, values: Floats, squares: Floats) -> Floats:
    means, precisions = mixture["means"], 1 / mixture["variances"]
    constant = (np.log(precisions) - means**2 * precisions).sum(axis=1) / 2
    logs = values @ (means * precisions).T - squares @ precisions.T / 2 + constant
    return softmax(logs + np.log(mixture["priors"]))
