"""Keeps a class of a few images from being drowned by the large ones."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from texsense.vision.parts import Head, Labelled


class BalancedHead(Head, frozen=True):
    balanced: bool = Field(default=True, description="Each class weighs alike, whatever its size.")

    def row_weights(self, data: Labelled) -> NDArray[np.float64]:
        """They average 1, and are all 1 when the classes are even."""
        if not self.balanced:
            return np.ones(len(data.targets))
        counts = np.bincount(data.targets)
        return np.asarray(len(data.targets) / (len(counts) * counts[data.targets]))
