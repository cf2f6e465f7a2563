"""Kingsbury's dual-tree complex wavelet transform, on periodic images.

Two real wavelet trees run along each axis, the second sampling half way between the first's
samples. Sums and differences of the four products are six oriented, nearly analytic subbands.
"""

from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import pywt

from texsense.vision.measures.planes import Plane

# Kingsbury's orthonormal 14-tap low-pass filter, which is a quarter of a sample off centre.
_QUARTER_SHIFT = (
    *(0.00325314, -0.00388321, 0.03466035, -0.03887280, -0.11720389, 0.27529538, 0.75614564),
    *(0.56881042, 0.01186609, -0.10671180, 0.02382538, 0.01702522, -0.00543948, -0.00455690),
)
_TREES = tuple(product((0, 1), repeat=2))


class DualTree(NamedTuple):
    # One for each of the four trees.
    lowpass: list[Plane]
    # From the finest level, each six subbands x rows x columns.
    levels: list[NDArray[np.complexfloating[Any, Any]]]


def dual_tree(plane: Plane, levels: int) -> DualTree:
    """Both sides are multiples of 2 ** levels."""
    lowpass: list[Plane] = [np.roll(plane, np.negative(tree), (0, 1)) / 2 for tree in _TREES]
    subbands = []
    for level in range(levels):
        steps = [
            pywt.dwt2(low, _wavelets(level, tree), "periodization")
            for low, tree in zip(lowpass, _TREES, strict=True)
        ]
        lowpass = [low for low, _ in steps]
        aa, ab, ba, bb = (np.stack(details) for _, details in steps)
        pairs = [aa - bb + 1j * (ab + ba), aa + bb + 1j * (ab - ba)]
        subbands.append(np.concatenate(pairs) / np.sqrt(2))
    return DualTree(lowpass, subbands)


@cache
def _wavelets(level: int, tree: tuple[int, ...]) -> tuple[Any, ...]:
    """At the first level the trees share 9/7 filters, and differ by a shift of the image."""
    if level == 0:
        return ("bior4.4", "bior4.4")
    filters = (_QUARTER_SHIFT, _QUARTER_SHIFT[::-1])
    return tuple(pywt.Wavelet(filter_bank=pywt.orthogonal_filter_bank(filters[i])) for i in tree)
