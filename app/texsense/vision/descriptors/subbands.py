"""Descriptors that give two statistics of each subband of a transform of the grey image."""

from abc import abstractmethod
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from texsense.vision.descriptors.luma import luma
from texsense.vision.parts import ImageDescriptor, Vector


class SubbandStatistics(ImageDescriptor, frozen=True):
    logarithm: bool = Field(
        default=True, description="Give log(1 + x) of each subband's mean and variance."
    )

    def describe(self, pixels: NDArray[np.uint8]) -> Vector:
        # Of the magnitudes, since a detail subband's own mean is zero.
        magnitudes = map(np.abs, self.subbands(luma(pixels).astype(np.float64)))
        statistics = np.array([(band.mean(), band.var()) for band in magnitudes], np.float32)
        return np.ravel(np.log1p(statistics) if self.logarithm else statistics)

    @abstractmethod
    def subbands(self, grey: NDArray[np.float64]) -> Iterable[NDArray[np.inexact]]: ...


def check_size(size: int, multiple: int) -> None:
    if size % multiple:
        raise ValueError(f"With these settings, size must be a multiple of {multiple}")
