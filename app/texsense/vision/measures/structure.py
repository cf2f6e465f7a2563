"""Measures of gradients and of the structure tensor: edges, their directions, their evenness."""

import math
from typing import NamedTuple

import numpy as np

from texsense.vision.measures.planes import NOISE, Plane, block_means, blur, halve, log_amplitude

ANGLES = 16


class Gradients(NamedTuple):
    """Squared gradient, and the same as a vector at twice its angle, so that opposites agree."""

    energy: Plane
    cosine: Plane
    sine: Plane


def gradients(plane: Plane) -> Gradients:
    """Scharr's kernels, whose answer hardly depends on an edge's angle."""
    padded = np.pad(plane, 1, mode="edge")
    across, down = padded[:, 2:] - padded[:, :-2], padded[2:] - padded[:-2]
    across = (across[:-2] + across[2:]) * (3 / 32) + across[1:-1] * (10 / 32)
    down = (down[:, :-2] + down[:, 2:]) * (3 / 32) + down[:, 1:-1] * (10 / 32)
    xx, yy = across * across, down * down
    return Gradients(xx + yy, xx - yy, 2 * across * down)


def tensor_measures(scale: str, field: Gradients) -> dict[str, float]:
    energy, cosine, sine = (blur(block_means(part, len(part) // 4)) for part in field)
    aligned = np.hypot(cosine, sine)
    strength = np.sqrt(energy + NOISE**2)
    # Dividing by strength lets faint edges count nearly as much as a few strong ones.
    total = float(strength.sum())
    overall = math.hypot((cosine / strength).sum(), (sine / strength).sum())
    return {
        f"local_coherence_{scale}": float((aligned / strength).sum()) / total,
        f"global_coherence_{scale}": math.sqrt(overall / total),
        # The smaller eigenvalue: zero on blank ground and along clean edges, large on grain.
        f"grain_{scale}": float(np.log2(1 + np.sqrt(np.abs(energy - aligned)) / NOISE).mean()),
    }


def edge_measures(grey: Plane, field: Gradients) -> dict[str, float]:
    magnitude = np.sqrt(field.energy)
    energy = float(field.energy.mean())
    # After Rice: slope over spread tells how often a signal crosses its mean.
    # The windows overlap, or a chessboard that lines up with them would seem to have no spread.
    slope, mean, square = (blur(block_means(part, 16)) for part in (magnitude, grey, grey * grey))
    spread = np.sqrt(np.abs(square - mean * mean))
    return {
        "crossings": float((slope / (spread + 6 * NOISE)).mean()),
        "edge_strength": log_amplitude(energy),
        "edge_cover": float((field.energy / (field.energy + 6**2)).mean()),
        "edge_spread": (float(magnitude.mean()) + NOISE) / (math.sqrt(energy) + NOISE),
    }


def direction_measures(field: Gradients) -> dict[str, float]:
    """How peaked the histogram of edge angles is, as in Tamura's directionality."""
    cosine, sine = halve(field.cosine), halve(field.sine)
    weights = np.sqrt(np.hypot(cosine, sine)).ravel()
    bins = np.rint(np.arctan2(sine, cosine) * (ANGLES / (2 * np.pi))).astype(np.intp) % ANGLES
    histogram = np.bincount(bins.ravel(), weights, ANGLES) + NOISE * weights.size / ANGLES
    shares = histogram / histogram.sum()
    concentration = (shares * np.log(shares * ANGLES)).sum() / math.log(ANGLES)
    return {
        "angle_concentration": math.sqrt(max(concentration, 0)),
        "oriented_strength": log_amplitude(math.hypot(cosine.mean(), sine.mean())),
    }


def evenness_measures(grey: Plane, fine: Gradients, coarse: Gradients) -> dict[str, float]:
    """How much the parts of the image differ in tone, in amount of detail and in direction."""
    energy, cosine, sine = (block_means(part, 4) for part in fine)
    energy = energy + NOISE**2
    detail, outline = np.log2(energy), np.log2(block_means(coarse.energy, 4) + NOISE**2)
    tone_variance = float(block_means(grey, 4).var())
    return {
        "tone_variation": log_amplitude(tone_variance),
        "detail_variation": math.sqrt(detail.std()),
        "scale_variation": math.sqrt((detail - outline).std()),
        "direction_variation": ((cosine / energy).var() + (sine / energy).var()).item() ** 0.25,
    }
