"""A bank of Gabor filters, applied in the frequency domain to a periodic image."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
lazy from scipy.fft import fft2, ifft2

from texsense.vision.descriptors.subbands import SubbandStatistics
from texsense.vision.measures.planes import Plane

# In cycles a pixel. The filter has all but died away at the limit of 0.5.
HIGHEST_FREQUENCY = 0.25
# The spectrum's deviation over its frequency, for a bandwidth of one octave.
_SPREAD = 1 / (3 * math.sqrt(2 * math.log(2)))


class Gabor(SubbandStatistics, frozen=True):
    """The mean and variance of the response to each of a bank of Gabor filters."""

    kind: Literal["gabor"] = "gabor"
    scales: int = Field(
        default=5, ge=1, le=10, description="Half an octave apart, from a wavelength of 4 pixels."
    )
    orientations: int = Field(default=8, ge=1, le=16, description="Evenly over 180 degrees.")

    def subbands(self, grey: Plane) -> Iterator[NDArray[np.inexact]]:
        spectrum = fft2((grey - grey.mean()).astype(np.float32))
        frequencies = np.fft.fftfreq(len(grey)).astype(np.float32)
        for scale in range(self.scales):
            frequency = HIGHEST_FREQUENCY / 2 ** (scale / 2)
            for turn in range(self.orientations):
                angle = math.pi * turn / self.orientations
                down, across = (
                    _bell((frequencies / frequency - part) / _SPREAD)
                    for part in (math.sin(angle), math.cos(angle))
                )
                yield ifft2(spectrum * np.outer(down, across))


def _bell(deviations: Plane) -> Plane:
    """Cut off far out, where products would turn subnormal and slow."""
    return np.where(np.abs(deviations) < 6, np.exp(-(deviations.clip(-6, 6) ** 2) / 2), 0)
