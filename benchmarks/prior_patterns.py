"""Synthetic patterns with known parameters, for fitting the prior and for sweeping it in tests.

Each returns a square of zero mean and unit deviation. Sizes are in elements across the image.
"""

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

SIDE = 384
DOWN, ACROSS = (np.mgrid[:SIDE, :SIDE] + 0.5) / SIDE


def picture(field, deviation=40.0, mean=128.0):
    grey = np.clip(mean + deviation * field, 0, 255).round().astype(np.uint8)
    return Image.fromarray(grey).convert("RGB")


def standardized(field):
    return (field - field.mean()) / field.std()


def noise(count, stretch=1.0, seed=0):
    sigma = SIDE / count / 5
    white = np.random.default_rng(seed).normal(size=(SIDE, SIDE))
    return standardized(ndimage.gaussian_filter(white, (sigma, sigma * stretch), mode="wrap"))


def clouds(slope, seed=0):
    """Noise whose amplitude falls as frequency to the power of slope."""
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE))
    white = np.fft.rfft2(np.random.default_rng(seed).normal(size=(SIDE, SIDE)))
    return standardized(np.fft.irfft2(white / np.maximum(frequency, 2 / SIDE) ** slope))


def stripes(count, angle=0.0, warp=0.0, sharpness=3.0, seed=0):
    position = ACROSS * np.cos(angle) + DOWN * np.sin(angle) + warp * noise(4, seed=seed)
    return standardized(np.tanh(sharpness * np.sin(2 * np.pi * count * position)))


def checks(count, warp=0.0, seed=0):
    upright = stripes(count, 0, warp, seed=seed)
    return standardized(upright * stripes(count, np.pi / 2, warp, seed=seed + 1))


def weave(count, warp=0.0, seed=0):
    upright = stripes(count, 0, warp, 1, seed)
    return standardized(np.maximum(upright, stripes(count, np.pi / 2, warp, 1, seed + 1)))


def dots(count, jitter=0.0, radius=0.3, seed=0):
    nearest, _ = _two_nearest(count, jitter, seed)
    return standardized(np.tanh((radius / count - nearest) * SIDE))


def cells(count, jitter=0.3, seed=0):
    nearest, second = _two_nearest(count, jitter, seed)
    return standardized(np.tanh((second - nearest) * SIDE / 3))


def _two_nearest(count, jitter, seed):
    lattice = (np.mgrid[-1 : count + 1, -1 : count + 1].reshape(2, -1).T + 0.5) / count
    points = lattice + np.random.default_rng(seed).normal(0, jitter / count, lattice.shape)
    distances, _ = KDTree(points).query(np.dstack([DOWN, ACROSS]), k=2)
    return distances[..., 0], distances[..., 1]


def sample(seed):
    """A random pattern, at any contrast from barely visible, under some grain and shading."""
    rng = np.random.default_rng(seed)
    count = round(2 ** rng.uniform(1.7, 6.2))
    warp = rng.choice([0, 0, 0.003, 0.015, 0.05])
    families = (
        lambda: noise(2 * count, 1, seed),
        lambda: noise(2 * count, 2 ** rng.uniform(1, 5), seed),
        lambda: clouds(rng.uniform(0, 2), seed),
        lambda: stripes(count, rng.choice([0, 0.6, 1.57]), warp, rng.choice([0.5, 4]), seed),
        lambda: checks(max(count // 2, 2), warp / 2, seed),
        lambda: weave(count, warp / 3, seed),
        lambda: dots(count, rng.choice([0, 0.08, 0.5]), rng.uniform(0.12, 0.4), seed),
        lambda: cells(max(count // 2, 3), rng.choice([0.03, 0.15, 0.4]), seed),
    )
    field = families[seed % len(families)]()
    field = field + rng.choice([0, 0.15, 0.6]) * clouds(0.3, seed + 2)
    deviation = rng.choice([1.5, 3, 6, 12, 20, 35, 60])
    shading = rng.choice([0, 2, 6]) * noise(1.5, seed=seed + 3)
    return picture(deviation * field + shading, 1, rng.uniform(70, 180))
