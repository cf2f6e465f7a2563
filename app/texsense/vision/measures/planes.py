"""The grey square that is measured, and filters that favour no side of it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Plane = NDArray[np.floating[Any]]

SIDE = 256
# In grey levels of 255. Ratios add it to their denominators, so that rounding and compression
# noise on a blank image don't pass for a pattern.
NOISE = 0.5


def central_square(image: Image.Image, side: int, resample: Image.Resampling) -> Image.Image:
    width, height = image.size
    short = min(width, height)
    box = ((width - short) / 2, (height - short) / 2, (width + short) / 2, (height + short) / 2)
    return image.resize((side, side), resample, box)


def grey_square(image: Image.Image) -> Plane:
    square = central_square(image.convert("L"), SIDE, Image.Resampling.LANCZOS)
    return np.asarray(square, dtype=np.float32)


def without_shading(grey: Plane) -> Plane:
    """Subtract the best quadratic surface, so that uneven light gives no direction or size."""
    position = np.linspace(-1, 1, len(grey), dtype=np.float32)
    basis = np.stack([np.ones_like(position), position, position**2 - (position**2).mean()])
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    centred = grey - grey.mean()
    # einsum, because a matrix product would wake the BLAS threads for next to no work.
    terms = np.einsum("ix,jx->ij", np.einsum("iy,yx->ix", basis, centred), basis)
    terms[np.add.outer(range(3), range(3)) > 2] = 0
    flat: Plane = centred - np.einsum("jy,jx->yx", terms.T @ basis, basis)
    return flat


def halve(plane: Plane) -> Plane:
    """Filter with 1-3-3-1 and keep every other sample."""
    for _ in range(2):
        halved = 3 * (plane[::2] + plane[1::2])
        halved[1:] += plane[1:-1:2]
        halved[:-1] += plane[2::2]
        halved[0] += plane[0]
        halved[-1] += plane[-1]
        plane = halved.T
    return plane / 64


def blur(plane: Plane) -> Plane:
    """Filter with 1-2-1."""
    for _ in range(2):
        blurred = 2 * plane
        blurred[1:] += plane[:-1]
        blurred[:-1] += plane[1:]
        blurred[0] += plane[0]
        blurred[-1] += plane[-1]
        plane = blurred.T
    return plane / 16


def block_means(plane: Plane, blocks: int) -> Plane:
    size = len(plane) // blocks
    rows = plane.reshape(blocks, size, -1).sum(axis=1)
    # einsum is quicker than sum over a short last axis.
    means: Plane = np.einsum("yxi->yx", rows.reshape(blocks, blocks, size)) / size**2
    return means


def log_amplitude(energy: float) -> float:
    """Octaves above the noise, 0 for no energy at all."""
    return math.log2(1 + math.sqrt(energy) / NOISE)
