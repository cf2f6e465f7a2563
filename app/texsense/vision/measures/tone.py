"""Measures of the grey histogram and of colour."""

import math

import numpy as np
from PIL import Image

from texsense.vision.measures.planes import NOISE, Plane, blur, central_square, halve, log_amplitude


def tone_measures(grey: Plane) -> dict[str, float]:
    centred = grey - grey.mean()
    squares = centred * centred
    variance = float(squares.mean())
    padded = variance + NOISE**2
    kurtosis = (float((squares * squares).mean()) + 3 * NOISE**4) / (variance**2 + NOISE**4)
    return {
        "lightness": float(grey.mean()) / 255,
        "deviation": log_amplitude(variance),
        "tamura_contrast": math.sqrt(variance) / kurtosis**0.25 / 127.5,
        "skewness": math.asinh(float((squares * centred).mean()) / padded**1.5),
        "kurtosis": math.log2(kurtosis),
    }


def colour_measures(image: Image.Image) -> dict[str, float]:
    small = central_square(image, 32, Image.Resampling.BOX)
    red, green, blue = np.asarray(small, dtype=np.float32).transpose(2, 0, 1) / 255
    redness, yellowness = red - green, (red + green) / 2 - blue
    return {
        "chroma": math.sqrt(np.hypot(redness, yellowness).mean()),
        "colour_spread": math.sqrt(math.hypot(redness.std(), yellowness.std())),
        "warmth": float((red - blue).mean()),
        "colour_pattern": _colour_pattern(red + green + blue, redness, yellowness),
    }


def _colour_pattern(brightness: Plane, *opponents: Plane) -> float:
    """Local changes of hue beyond those that go with light and shade."""
    veiled = brightness + 0.35
    shade, *hues = (
        plane - blur(plane)
        for plane in map(halve, (np.log(veiled), *(part / veiled for part in opponents)))
    )
    shading = (shade * shade).sum() + 1e-4
    first, second = (hue - shade * (hue * shade).sum() / shading for hue in hues)
    return float(np.log2(1 + 384 * np.hypot(first, second)).mean())
