"""Measures of the power spectrum: which sizes, directions and exact periods hold the energy."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsense.vision.measures.planes import NOISE, SIDE, Plane, log_amplitude

# Cycles an image. Above it, resampling and compression decide more than the texture does.
HIGHEST = 112
LOWEST = 2
WEDGES = 36


class _Grid(NamedTuple):
    window: Plane
    cells: NDArray[np.intp]
    radius: Plane
    ring: NDArray[np.intp]
    ring_sizes: NDArray[np.intp]
    wedge: NDArray[np.intp]
    octaves: Plane


@cache
def _grid() -> _Grid:
    ramp = np.minimum(np.arange(SIDE) + 0.5, np.arange(SIDE)[::-1] + 0.5) / (SIDE / 6)
    taper = np.sin(np.minimum(ramp, 1) * np.pi / 2) ** 2
    window = np.outer(taper, taper)
    down, across = np.meshgrid(
        np.fft.fftfreq(SIDE, 1 / SIDE), np.arange(SIDE // 2 + 1), indexing="ij"
    )
    radius = np.hypot(down, across)
    # A real image's spectrum is symmetric, so half of the first column repeats the other half.
    cells = np.flatnonzero((radius >= LOWEST) & (radius <= HIGHEST) & ((across > 0) | (down > 0)))
    radius = radius.flat[cells]
    ring = np.rint(radius).astype(np.intp) - LOWEST
    angle = np.arctan2(down, across).flat[cells]
    rings = np.log2(np.arange(LOWEST, HIGHEST + 1))
    return _Grid(
        window=(window / np.sqrt((window**2).mean())).astype(np.float32),
        cells=cells,
        radius=radius,
        ring=ring,
        ring_sizes=np.bincount(ring),
        wedge=np.rint(angle / np.pi * WEDGES).astype(np.intp) % WEDGES,
        octaves=np.maximum(1 - np.abs(rings - np.arange(1.5, 7)[:, None]), 0),
    )


def spectrum_measures(grey: Plane) -> dict[str, float]:
    grid = _grid()
    transform = np.fft.rfft2(grey * grid.window, norm="forward").ravel()[grid.cells]
    power = 2 * (transform.real**2 + transform.imag**2).astype(np.float64)
    bands = (grid.octaves * np.bincount(grid.ring, power)).sum(axis=1)
    power += NOISE**2 / len(power)
    # Weighting by frequency keeps broad blotches from drowning the pattern.
    salience = power * grid.radius
    salience /= salience.sum()
    by_ring = np.bincount(grid.ring, salience)
    wavelength, bandwidth = _wavelength_moments(by_ring)
    within_rings = salience / (by_ring / grid.ring_sizes)[grid.ring]
    by_wedge = np.bincount(grid.wedge, salience)
    main_direction = (by_wedge + np.roll(by_wedge, 1) + np.roll(by_wedge, -1)).max()
    return {
        **{f"band_{3 * 2**i}": log_amplitude(energy) for i, energy in enumerate(bands)},
        "wavelength": wavelength,
        "bandwidth": bandwidth,
        "spectral_peaks": math.log1p((salience * np.log(within_rings)).sum()),
        "spectral_entropy": float(-(salience * np.log2(salience)).sum()),
        "main_direction": math.log2(main_direction * WEDGES / 3),
    }


def _wavelength_moments(by_ring: NDArray[np.number]) -> tuple[float, float]:
    """Mean and deviation of log2 of the wavelength in pixels."""
    octave = np.log2(SIDE / np.arange(LOWEST, HIGHEST + 1))
    mean = np.average(octave, weights=by_ring)
    return float(mean), math.sqrt(np.average((octave - mean) ** 2, weights=by_ring))
