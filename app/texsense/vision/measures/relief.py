"""Measures of what stands out from its surroundings, in octaves that uneven light doesn't reach."""

import math

import numpy as np

from texsense.vision.measures.planes import NOISE, Plane, block_means, blur
from texsense.vision.measures.structure import gradients

BLOCKS = 16
# Grey levels of detail at which a pattern is half as visible as it can get.
HALF_VISIBLE = 3.0
# Added to the local grey level, as stray light is in the eye, so that noise on black stays faint.
VEIL = 60.0


def relief_measures(grey: Plane, octaves: list[Plane]) -> dict[str, float]:
    """Of the image at 128, 64 and 32 pixels a side."""
    # Bumps shade a surface in proportion to its brightness, so dark ones show them less.
    gain = (128 + VEIL) / (block_means(grey, BLOCKS) + VEIL)
    details = [plane - blur(plane) for plane in octaves]
    values = {"highlights": _highlights(details[0])}
    for scale, detail in zip(("fine", "medium", "coarse"), details, strict=True):
        amplitude = np.sqrt(block_means(detail * detail, BLOCKS))
        energy, cosine, sine = (block_means(part, BLOCKS) for part in gradients(detail))
        # Printed lines and wood grain vary in one direction, bumps in both.
        bumps = np.sqrt(np.abs(energy - np.hypot(cosine, sine)))
        values[f"pattern_{scale}"] = _visibility(amplitude)
        values[f"relief_{scale}"] = _visibility(2 * bumps * gain)
    return values


def bold_measures(values: dict[str, float]) -> dict[str, float]:
    """Order and disorder count only as far as they are seen, or faint noise would be intricate."""
    visible = values["pattern_medium"]
    return {
        "bold_entropy": visible * values["spectral_entropy"],
        "bold_outlines": visible * values["local_coherence_fine"],
        "bold_contrast": visible * values["tamura_contrast"],
        "bold_disorder": visible**2 * values["disorder"],
        "bold_alignment": visible**2 * values["angle_concentration"],
    }


def _visibility(amplitudes: Plane) -> float:
    """From 0 to 1, and linear near 0, so that nearly plain surfaces keep their order."""
    # A mean of logarithms, which one seam or glint hardly moves.
    typical = NOISE * math.expm1(np.log1p(amplitudes / NOISE).mean())
    return typical / (typical + HALF_VISIBLE)


def _highlights(detail: Plane) -> float:
    """Skewness: positive for glints, negative for pits and cracks."""
    squares = detail * detail
    return math.asinh(float((squares * detail).mean() / (squares.mean() + HALF_VISIBLE**2) ** 1.5))
