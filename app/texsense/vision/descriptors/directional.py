"""Bamberger and Smith's directional filter bank: a tree of two-channel fan filter banks.

Each split is a ladder (Phoong, Kim, Vaidyanathan and Ansari): predict one coset of the samples
from the other, then update the first. So the bank is critically sampled, and exactly invertible
whatever the filter. Where the usual account shears the image before a split, this shears the
filter. Images are taken as periodic.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsense.vision.measures.planes import Plane

Step = tuple[int, int]

# One half of the ladder's 12-tap half-sample interpolator, with every other sign changed.
_TAPS = (0.6300, 0.1930, 0.0972, 0.0526, 0.0272, 0.0144)


class _Split(NamedTuple):
    """Parts the frequencies by the sign of (frequency . first) (frequency . second)."""

    first: Step
    second: Step
    # The positive side ends up on the samples where (position . parity) is even.
    parity: Step

    def apply(self, plane: Plane) -> Plane:
        even = self._even(plane)
        plane = plane - self._fan(plane * even)
        plane = plane + self._fan(plane * ~even) / 2
        return np.where(even, plane * math.sqrt(2), plane / math.sqrt(2))

    def _even(self, plane: Plane) -> NDArray[np.bool_]:
        rows, columns = (
            np.arange(n) * p % 2 for n, p in zip(plane.shape, self.parity, strict=True)
        )
        return np.asarray(np.equal.outer(rows, columns))

    def _fan(self, plane: Plane) -> Plane:
        response = _fan_response(self.first, self.second, *plane.shape)
        return np.fft.irfft2(np.fft.rfft2(plane) * response, plane.shape)


_DIAGONALS = _Split((1, 1), (1, -1), (1, 1))
_AXES = _Split((2, 0), (0, 2), (1, 0))


def split_directions(plane: Plane, directions: int) -> list[Plane]:
    """Wedges of the spectrum, in order of the angle of their frequencies from -45 degrees.

    The first half holds stripes nearer to horizontal. `directions` is a power of two from 4, and
    both sides are multiples of half of it.
    """
    mixed = _AXES.apply(_DIAGONALS.apply(plane))
    down = _split_wedges([mixed[1::2, 1::2], mixed[::2, ::2]], directions // 2)
    across = _split_wedges([mixed[1::2, ::2].T, mixed[::2, 1::2].T], directions // 2)
    return down + [band.T for band in reversed(across)]


def _split_wedges(wedges: list[Plane], wanted: int) -> list[Plane]:
    while len(wedges) < wanted:
        mixed = [_halving(index, len(wedges)).apply(wedge) for index, wedge in enumerate(wedges)]
        wedges = [both[:, start::2] for both in mixed for start in (0, 1)]
    return wedges


def _halving(index: int, count: int) -> _Split:
    """Along the middle of one of `count` wedges that share the slopes from -1 to 1."""
    return _Split((1, 0), (2 * index + 1 - count, -2), (0, 1))


@lru_cache(maxsize=128)
def _fan_response(first: Step, second: Step, height: int, width: int) -> Plane:
    down, across = np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)
    response = np.ones((height, len(across)))
    for rows, columns in (first, second):
        half_angle = np.pi * (down * rows + across * columns)
        response *= 2 * sum(tap * np.sin((2 * k + 1) * half_angle) for k, tap in enumerate(_TAPS))
    return response
