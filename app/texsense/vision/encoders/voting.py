"""Encodings with one value for each word."""

from typing import Literal

import numpy as np
from pydantic import Field

from texsense.vision.encoders.dictionary import nearest_words, soft_assignments, spread_over_words
from texsense.vision.encoders.pyramid import (
    Cells,
    Neighbours,
    PyramidEncoder,
    Sharpness,
    Words,
    largest,
)
from texsense.vision.parts import Tensors
from texsense.vision.reducers.span import Floats


class HardVoting(PyramidEncoder, frozen=True):
    """Counts the local features that are nearest to each word."""

    kind: Literal["hard-voting"] = "hard-voting"

    def pool(self, tensors: Tensors, values: Floats, cells: Cells) -> Floats:
        nearest, _ = nearest_words(values, tensors["words"], 1)
        return cells @ spread_over_words(nearest, 1, len(tensors["words"]))


class SoftVoting(PyramidEncoder, frozen=True):
    """Shares each local feature's vote among its nearest words, and keeps the largest votes."""

    kind: Literal["soft-voting"] = "soft-voting"
    words: Words = 2048
    neighbours: Neighbours = 5
    sharpness: Sharpness = 10

    def pool(self, tensors: Tensors, values: Floats, cells: Cells) -> Floats:
        return largest(soft_assignments(values, tensors, self.neighbours, self.sharpness), cells)


class Llc(PyramidEncoder, frozen=True):
    """Locality-constrained linear coding: rebuilds each local feature from its nearest words."""

    kind: Literal["llc"] = "llc"
    words: Words = 2048
    neighbours: Neighbours = 5
    penalty: float = Field(
        default=1e-4, ge=1e-6, le=1e3, description="On the codes, relative to the words' distances."
    )

    def pool(self, tensors: Tensors, values: Floats, cells: Cells) -> Floats:
        return largest(self.codes(tensors["words"], values), cells)

    def codes(self, words: Floats, values: Floats) -> Floats:
        """Least squares with weights that sum to 1."""
        nearest, _ = nearest_words(values, words, self.neighbours)
        offsets = (words[own] - value for own, value in zip(nearest, values, strict=True))
        products = np.array([offset @ offset.T for offset in offsets], np.float64)
        damping = self.penalty * np.einsum("ikk->i", products) + 1e-30
        products += damping[:, None, None] * np.eye(nearest.shape[1])
        weights = np.linalg.solve(products, np.ones(nearest.shape[1]))
        return spread_over_words(nearest, weights / weights.sum(axis=1, keepdims=True), len(words))
