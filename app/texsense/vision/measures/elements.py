"""Measures of a texture's elements: how large they are, and how many are round specks."""

import math

import numpy as np

from texsense.vision.measures.planes import NOISE, Plane, blur

LARGEST_WINDOW = 16


def tamura_coarseness(grey: Plane) -> float:
    """Mean log2 of the window whose neighbours differ most, weighted by that difference."""
    side = len(grey)
    means = np.pad(grey, LARGEST_WINDOW, mode="reflect")
    strongest = np.full_like(grey[1:, 1:], NOISE / 2)
    best = np.zeros_like(strongest)
    for octave in range(LARGEST_WINDOW.bit_length()):
        size = 2**octave
        # Each window touches a corner between pixels, from one of four sides.
        before = slice(LARGEST_WINDOW + 1 - size, LARGEST_WINDOW + side - size)
        after = slice(LARGEST_WINDOW + 1, LARGEST_WINDOW + side)
        falling = np.abs(means[before, before] - means[after, after])
        rising = np.abs(means[before, after] - means[after, before])
        # Larger windows must win clearly, or every edge would count as coarse.
        difference = (falling + rising) * 0.9**octave
        best = np.maximum(best, (difference > strongest) * np.float32(octave))
        strongest = np.maximum(strongest, difference)
        means = means[size:] + means[:-size]
        means = (means[:, size:] + means[:, :-size]) / 4
    return float((best * strongest).sum() / strongest.sum())


def speck_share(grey: Plane) -> float:
    """How much of the curvature is that of round spots, and not of lines or edges."""
    smooth = blur(grey)
    twice = 2 * smooth[1:-1, 1:-1]
    xx = smooth[1:-1, 2:] + smooth[1:-1, :-2] - twice
    yy = smooth[2:, 1:-1] + smooth[:-2, 1:-1] - twice
    xy = (smooth[2:, 2:] + smooth[:-2, :-2] - smooth[2:, :-2] - smooth[:-2, 2:]) / 4
    round_part = np.sqrt(np.maximum(xx * yy - xy * xy, 0)).mean()
    curvature = math.sqrt((xx * xx + yy * yy + 2 * xy * xy).mean())
    return float(round_part) / (curvature + NOISE / 2)
