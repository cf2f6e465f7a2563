"""One tile's coordinates, random choices and noise. Lengths are fractions of the tile."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
lazy from scipy import fft

from texsense.vision.procedural.fields import Field, saturate

_TOP_FREQUENCY = 255
_SPECTRUM_SIDE = 768


@cache
def _white_spectrum() -> Field:
    shape = (_SPECTRUM_SIDE, 2 * _SPECTRUM_SIDE)
    return np.random.default_rng(0).standard_normal(shape, np.float32).view(np.complex64)


class Canvas:
    """No random draw depends on `size`, so a seed keeps its design at any resolution."""

    def __init__(self, rng: np.random.Generator, seed: int, size: int) -> None:
        self.rng = rng
        self.seed = seed
        self.size = size
        centres = (np.arange(size, dtype=np.float32) + 0.5) / size
        self.x: Field = centres[None, :] + self.uniform(0, 1)
        self.y: Field = centres[:, None] + self.uniform(0, 1)

    def uniform(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def scale(self, low: float, high: float) -> float:
        """Log-uniform, since the eye judges sizes by their ratio."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def count(self, low: int, high: int) -> int:
        return round(self.scale(low, high))

    def chance(self, probability: float) -> bool:
        return self.uniform(0, 1) < probability

    def pick[T](self, *options: T) -> T:
        return options[self.rng.integers(len(options))]

    def cycle[T](self, options: Sequence[T]) -> T:
        """Consecutive seeds take turns, so lists of coprime lengths seldom repeat a pairing."""
        return options[self.seed % len(options)]

    def randoms(self, *shape: int) -> Field:
        return self.rng.random(shape, np.float32)

    def turn(self, field: Field, probability: float = 0.5) -> Field:
        return field.swapaxes(-1, -2) if self.chance(probability) else field

    def cover(self, inside: Field) -> Field:
        """The share of each pixel that a shape covers, from the distance inside its edge."""
        return saturate(inside * (0.8 * self.size) + 0.5)

    def noise(
        self, frequency: float, *, decay: float | None = None, stretch: float = 1, angle: float = 0
    ) -> Field:
        """Periodic noise of unit variance, with about `frequency` features across the tile.

        It is smooth, or fractal with `decay` (1 is gritty, 3 is soft). Features are `stretch`
        times longer along `angle`, where 0 is horizontal.
        """
        reach = _TOP_FREQUENCY if decay else math.ceil(2.5 * frequency)
        top = min(reach, _TOP_FREQUENCY, (self.size - 1) // 2)
        ky = np.arange(-top, top + 1, dtype=np.float32)[:, None] / frequency
        kx = ky[top:].T
        cos, sin = math.cos(angle), math.sin(angle)
        squared = (kx * (cos * stretch) + ky * (sin * stretch)) ** 2 + (ky * cos - kx * sin) ** 2
        gain = np.exp(-np.minimum(decay / 2 * np.log(1 + squared) if decay else squared, 30))
        gain[top, 0] = 0
        # The real transform counts every column but the first twice.
        gain /= math.sqrt(4 * (gain * gain).sum() - 3 * (gain[:, 0] ** 2).sum())

        row, column = self.rng.integers(_TOP_FREQUENCY, _SPECTRUM_SIDE - _TOP_FREQUENCY, 2)
        band = _white_spectrum()[row - top : row + top + 1, column : column + top + 1] * gain
        spectrum = np.zeros((self.size, top + 1), np.complex64)
        spectrum[: top + 1] = band[top:]
        spectrum[self.size - top :] = band[:top]
        spectrum = fft.ifft(spectrum, axis=0, norm="forward", overwrite_x=True)
        field: Field = fft.irfft(spectrum, self.size, axis=1, norm="forward")
        return field

    def warp(
        self, frequency: float, amount: float, decay: float | None = None
    ) -> tuple[Field, Field]:
        return (
            self.x + amount * self.noise(frequency, decay=decay),
            self.y + amount * self.noise(frequency, decay=decay),
        )
