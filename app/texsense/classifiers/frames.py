"""Finds frames of one video: files that follow each other by name, and overlap."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from texsense.classifiers.duplicates import SIDE

# Enough to bridge a blurred frame, or the files of train/, val/ and test/ taking turns.
_REACH = 3
# Different photos of a material stay under 0.45. A view moved by a tenth is mostly over 0.6.
_OVERLAPPING = 0.55
_ABOVE_DISTANT = 0.2

# A shift of half a pixel either way, as a turn of each frequency's phase.
_HALF_STEPS = [
    np.exp(1j * np.pi * (down * np.fft.fftfreq(SIDE)[:, None] + across * np.fft.rfftfreq(SIDE)))
    for down in (0, 1)
    for across in (0, 1)
]


def filming_order(path: str) -> list[str]:
    """A sorting key: by the file's own name, with frame9 before frame10."""
    return [part.zfill(20) for part in re.split(r"(\d+)", path.rpartition("/")[2])]


def overlapping_frames(prints: NDArray[np.float32]) -> Iterator[tuple[int, int]]:
    """Pairs of rows, from the fingerprints of one class in `filming_order`."""
    spectra = np.fft.rfft2(prints.reshape(-1, SIDE, SIDE))

    def likeness(apart: int) -> NDArray[np.float64]:
        """Phase correlation of each image with a later one, at the shift that suits them best."""
        products = spectra[apart:] * spectra[:-apart].conj()
        peaks = [np.fft.irfft2(products * step).max(axis=(1, 2)) for step in _HALF_STEPS]
        return np.asarray(np.max(peaks, axis=0))

    bar = _OVERLAPPING
    if (half := len(prints) // 2) > _REACH:
        # One rig, or one regular pattern, makes distant files as alike as neighbours are.
        bar = max(bar, float(np.median(likeness(half))) + _ABOVE_DISTANT)
    for apart in range(1, min(_REACH + 1, len(prints))):
        for row in np.flatnonzero(likeness(apart) > bar).tolist():
            yield row, row + apart
