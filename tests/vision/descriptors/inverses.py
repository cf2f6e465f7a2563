"""The transforms run backwards, to show that they lose nothing."""

import math

import numpy as np
import pywt

from texsense.vision.descriptors.contourlet import _expand
from texsense.vision.descriptors.directional import _AXES, _DIAGONALS, _halving
from texsense.vision.descriptors.dual_tree import _TREES, _wavelets


def invert_contourlets(transform):
    plane = transform.lowpass
    for bands in transform.levels:
        plane = _expand(plane) + merge_directions(bands)
    return plane


def invert_dual_tree(transform):
    lowpass = transform.lowpass
    for level, subbands in reversed(list(enumerate(transform.levels))):
        first, second = np.split(subbands / np.sqrt(2), 2)
        total, difference = first + second, first - second
        details = (total.real, total.imag, difference.imag, -difference.real)
        lowpass = [
            pywt.idwt2((low, tuple(detail)), _wavelets(level, tree), "periodization")
            for low, detail, tree in zip(lowpass, details, _TREES, strict=True)
        ]
    trees = [np.roll(low, tree, (0, 1)) for low, tree in zip(lowpass, _TREES, strict=True)]
    return np.asarray(np.sum(trees, axis=0) / 2)


def merge_directions(bands):
    half = len(bands) // 2
    down = _merge_wedges(bands[:half])
    across = _merge_wedges([band.T for band in reversed(bands[half:])])
    mixed = np.empty(np.multiply(down[0].shape, 2), down[0].dtype)
    mixed[1::2, 1::2], mixed[::2, ::2] = down
    mixed[1::2, ::2], mixed[::2, 1::2] = across[0].T, across[1].T
    return undo(_DIAGONALS, undo(_AXES, mixed))


def _merge_wedges(wedges):
    while len(wedges) > 2:
        pairs = [np.dstack(wedges[start : start + 2]) for start in range(0, len(wedges), 2)]
        wedges = [
            undo(_halving(index, len(pairs)), pair.reshape(len(pair), -1))
            for index, pair in enumerate(pairs)
        ]
    return wedges


def undo(split, plane):
    even = split._even(plane)
    plane = np.where(even, plane / math.sqrt(2), plane * math.sqrt(2))
    plane = plane - split._fan(plane * ~even) / 2
    return plane + split._fan(plane * even)
