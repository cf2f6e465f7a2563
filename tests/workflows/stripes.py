"""Two classes that a recipe with no weights tells apart."""

from io import BytesIO

import numpy as np
from PIL import Image

_SIDE = 48


def _png(pixels):
    file = BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "PNG")
    return file.getvalue()


def _pixels(direction, seed):
    wave = 128 + 90 * np.sin(np.arange(_SIDE) / (0.7 if direction == "across" else 3))
    pixels = np.random.default_rng(seed).normal(np.tile(wave, (_SIDE, 1)), 2)
    return pixels.T if direction == "across" else pixels


def stripes(direction, seed):
    return _png(_pixels(direction, seed))


LESSONS = {f"{way}/{n}.png": stripes(way, n) for way in ("across", "down") for n in range(8)}
NOISE = _png(np.random.default_rng(0).uniform(0, 255, (_SIDE, _SIDE)))
HALF_AND_HALF = _png(
    np.where(np.arange(_SIDE) < _SIDE / 2, _pixels("across", 0), _pixels("down", 0))
)
# Without labels: images from the lessons, which are sure to be familiar, and a stranger.
SCANS = {
    "a.png": LESSONS["across/0.png"],
    "b.png": LESSONS["across/1.png"],
    "c.png": LESSONS["down/2.png"],
    "d.png": LESSONS["down/3.png"],
    "noise.png": NOISE,
}
