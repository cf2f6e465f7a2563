"""Haralick's properties of grey-level co-occurrence, with scikit-image's values."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from texsense.vision.descriptors.luma import luma
from texsense.vision.parts import ImageDescriptor, Vector

PROPERTIES = ("contrast", "dissimilarity", "homogeneity", "energy", "correlation", "ASM")
# Rows down and columns across, for 0, 45, 90 and 135 degrees at a distance of one pixel.
_STEPS = ((0, 1), (1, 1), (1, 0), (1, -1))
_LEVELS = np.arange(256.0)
_HOMOGENEITY = 1 / (1 + _LEVELS**2)


class Glcm(ImageDescriptor, frozen=True):
    """Six properties of the co-occurrence of 256 grey levels, one pixel apart at four angles."""

    kind: Literal["glcm"] = "glcm"

    def describe(self, pixels: NDArray[np.uint8]) -> Vector:
        return glcm_features(luma(pixels))


def glcm_features(grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Each of PROPERTIES at each of four angles, from symmetric matrices of 256 levels."""
    levels = grey.astype(np.intp)
    height, width = levels.shape
    by_angle = []
    for down, across in _STEPS:
        left, right = max(0, -across), width - max(0, across)
        first = levels[: height - down, left:right]
        second = levels[down:, left + across : right + across]
        by_angle.append(_properties(first, second))
    return np.array(by_angle, np.float32).T.ravel()


def _properties(first: NDArray[np.intp], second: NDArray[np.intp]) -> list[float]:
    """Only energy needs the whole matrix. The rest follow from two histograms."""
    counts = np.bincount((first * 256 + second).ravel(), minlength=256 * 256).reshape(256, 256)
    counts = counts + counts.T
    second_moment = np.vdot(counts, counts) / (2 * first.size) ** 2
    gaps = np.bincount(np.abs(first - second).ravel(), minlength=256) / first.size
    contrast = gaps @ _LEVELS**2
    shares = counts.sum(0) / (2 * first.size)
    variance = shares @ (_LEVELS - shares @ _LEVELS) ** 2
    correlation = 1 - contrast / (2 * variance) if variance else 1.0
    energy = np.sqrt(second_moment)
    properties = contrast, gaps @ _LEVELS, gaps @ _HOMOGENEITY, energy, correlation, second_moment
    return [float(value) for value in properties]
