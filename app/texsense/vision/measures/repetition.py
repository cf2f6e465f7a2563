"""Measures of the autocorrelation: how well a pattern matches a shifted copy of itself."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from texsense.vision.measures.planes import NOISE, Plane, blur


def repetition_measures(pyramid: list[Plane], edge_strength: Plane) -> dict[str, float]:
    centre = slice(64, 192)
    fine, _ = _repeats(pyramid[0][centre, centre])
    medium, reach = _repeats(pyramid[1])
    coarse, _ = _repeats(pyramid[2])
    edges, _ = _repeats(edge_strength)
    best = max(fine, medium, coarse, edges)
    detail = float(edge_strength.mean())
    return {
        "repeat_fine": fine,
        "repeat_medium": medium,
        "repeat_coarse": coarse,
        "repeat_edges": edges,
        "repeat_best": best,
        # A blank image has no repeat, but no disorder either.
        "disorder": (1 - best) * detail / (detail + 2 * NOISE),
        "long_range_order": reach,
    }


def autocorrelation(plane: Plane) -> Plane:
    """For shifts of up to half the side, without wrapping; negative shifts index from the end."""
    side = len(plane)
    shape = (side * 3 // 2,) * 2
    transform = np.fft.rfft2(plane, shape, norm="ortho")
    power = (transform * transform.conj()).astype(np.complex64)
    sums = np.fft.irfft2(power, shape, norm="ortho") * shape[0]
    overlap = (side - np.abs(np.fft.fftfreq(shape[0], 1 / shape[0]))).astype(np.float32)
    covariance: Plane = sums / np.outer(overlap, overlap)
    return covariance / (float(covariance[0, 0]) + NOISE**2)


def _repeats(plane: Plane) -> tuple[float, float]:
    """The best repeat, and how much correlation is left at long shifts."""
    smooth = blur(blur(blur(plane)))
    rays = autocorrelation(plane - smooth).ravel()[_rays(len(plane))]
    # A repeat must follow a dip: a straight line matches itself all along without repeating.
    dips = np.maximum(np.minimum.accumulate(rays), 0)
    repeats = (rays - dips)[3:]
    far = rays[len(rays) // 4 :]
    return math.sqrt(repeats.max(initial=0)), math.log2(1 + 100 * math.sqrt((far * far).mean()))


@cache
def _rays(side: int) -> NDArray[np.intp]:
    """Flat positions in the autocorrelation, by distance (rows) and direction (columns)."""
    size = side * 3 // 2
    distance = np.arange(1, side // 2)[:, None]
    angle = np.arange(2 * side) * np.pi / (2 * side)
    down, across = (np.rint(distance * f(angle)).astype(np.intp) % size for f in (np.sin, np.cos))
    positions: NDArray[np.intp] = down * size + across
    return positions
