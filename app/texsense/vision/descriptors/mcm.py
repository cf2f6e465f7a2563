"""Multiresolution co-occurrence matrices: co-occurrence within non-subsampled wavelet subbands."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from texsense.vision.descriptors.wavelets import NonSubsampled
from texsense.vision.measures.planes import Plane
from texsense.vision.parts import Vector

# Rows down and columns across. A detail subband is followed along the edges that it answers to.
_ALONG_DETAILS = (((0, 1),), ((1, 0),), ((1, 1), (1, -1)))
_ALL_WAYS = tuple(step for steps in _ALONG_DETAILS for step in steps)
# A sharp edge from black to white gives about this much.
_LARGEST_DETAIL = 128
_MU = 255


class Mcm(NonSubsampled, frozen=True):
    """Entropy, contrast and correlation of co-occurrence in each non-subsampled wavelet subband."""

    kind: Literal["mcm"] = "mcm"
    quantization: Literal["uniform", "non-uniform"] = Field(
        default="non-uniform", description="Non-uniform bins are narrow near 0, where details lie."
    )
    bins: int = Field(default=16, ge=2, le=256, description="That coefficients are rounded to.")

    def describe(self, pixels: NDArray[np.uint8]) -> Vector:
        lowpass, *details = self.subbands(pixels)
        distance = 2 ** (self.levels - 1)
        values = [cooccurrence(self._binned(lowpass / 255), np.multiply(_ALL_WAYS, distance))]
        for index, band in enumerate(details):
            steps = np.multiply(_ALONG_DETAILS[index % 3], distance >> index // 3)
            values.append(cooccurrence(self.quantize(band), steps))
        return np.array(values, np.float32).ravel()

    def quantize(self, detail: Plane) -> NDArray[np.intp]:
        """The bins are the same for all images, so that contrast and entropy can be compared."""
        shares = detail / _LARGEST_DETAIL
        if self.quantization == "non-uniform":
            shares = np.sign(shares) * np.log1p(_MU * np.abs(shares)) / np.log1p(_MU)
        # Zero lies in the middle of a bin, or rounding noise would pass for a pattern.
        nearest = np.rint(shares * self.bins / 2).astype(np.intp) + self.bins // 2
        return np.asarray(nearest.clip(0, self.bins - 1))

    def _binned(self, shares: Plane) -> NDArray[np.intp]:
        return (shares * self.bins).astype(np.intp).clip(0, self.bins - 1)


def cooccurrence(binned: NDArray[np.intp], steps: NDArray[np.intp]) -> tuple[float, float, float]:
    """Entropy, contrast and correlation of one symmetric matrix that counts all the steps."""
    bins, (height, width) = int(binned.max()) + 1, binned.shape
    counts = np.zeros((bins, bins))
    for down, across in steps:
        left, right = max(0, -across), width - max(0, across)
        pairs = binned[: height - down, left:right] * bins
        pairs += binned[down:, left + across : right + across]
        counts += np.bincount(pairs.ravel(), minlength=bins**2).reshape(bins, bins)
    shares = (counts + counts.T) / (2 * counts.sum())
    levels, margin, filled = np.arange(bins), shares.sum(axis=0), shares[shares > 0]
    contrast = float(np.vdot(shares, np.subtract.outer(levels, levels) ** 2))
    variance = float(margin @ (levels - margin @ levels) ** 2)
    correlation = 1 - contrast / (2 * variance) if variance else 1
    return float(-filled @ np.log(filled)), contrast, correlation
