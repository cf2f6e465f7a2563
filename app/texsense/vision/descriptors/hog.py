"""Histograms of oriented gradients, with scikit-image's defaults and values."""

from functools import cache
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from texsense.vision.descriptors.luma import luma
from texsense.vision.parts import ImageDescriptor, Vector

ORIENTATIONS = 9
CELL_PIXELS = 8
BLOCK_CELLS = 3
_CLIP = 0.2
_EPSILON = 1e-5


class Hog(ImageDescriptor, frozen=True):
    """Gradients at 9 orientations, in cells of 8 pixels and blocks of 3 cells, with L2-Hys."""

    kind: Literal["hog"] = "hog"

    def describe(self, pixels: NDArray[np.uint8]) -> Vector:
        return hog_features(luma(pixels))


def hog_features(grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Overlapping blocks, each normalized by L2-Hys. The image needs 24 pixels a side."""
    windows = sliding_window_view(_cell_histograms(grey), (BLOCK_CELLS, BLOCK_CELLS), (0, 1))
    blocks = windows.transpose(0, 1, 3, 4, 2).reshape(-1, BLOCK_CELLS**2 * ORIENTATIONS)
    return _normalized(np.minimum(_normalized(blocks), _CLIP)).ravel()


def _cell_histograms(grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    levels = grey.astype(np.int32)
    down, across = np.zeros_like(levels), np.zeros_like(levels)
    down[1:-1] = levels[2:] - levels[:-2]
    across[:, 1:-1] = levels[:, 2:] - levels[:, :-2]
    rows, columns = (side // CELL_PIXELS for side in grey.shape)
    height, width = rows * CELL_PIXELS, columns * CELL_PIXELS
    down, across = down[:height, :width], across[:height, :width]
    cells = np.arange(height)[:, None] // CELL_PIXELS * columns + np.arange(width) // CELL_PIXELS
    bins = cells * ORIENTATIONS + _orientation_bins().take((down + 255) * 511 + across + 255)
    strengths = np.sqrt(down * down + across * across)
    sums = np.bincount(bins.ravel(), strengths.ravel(), rows * columns * ORIENTATIONS)
    return (sums / CELL_PIXELS**2).astype(np.float32).reshape(rows, columns, ORIENTATIONS)


@cache
def _orientation_bins() -> NDArray[np.uint8]:
    """Of every gradient that 8-bit pixels can have, which saves an arctangent for each pixel."""
    steps = np.arange(-255.0, 256.0)
    degrees = np.rad2deg(np.arctan2(steps[:, None], steps)) % 180
    return np.asarray(degrees // (180 / ORIENTATIONS), np.uint8).ravel()


def _normalized(blocks: NDArray[np.float32]) -> NDArray[np.float32]:
    squares = np.einsum("ij,ij->i", blocks, blocks)[:, None]
    return np.asarray(blocks / np.sqrt(squares + _EPSILON**2))
