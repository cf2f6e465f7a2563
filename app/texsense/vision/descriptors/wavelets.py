"""The statistics of separable wavelets: subsampled, non-subsampled and dual-tree."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator
lazy import pywt

from texsense.vision.descriptors.dual_tree import dual_tree
from texsense.vision.descriptors.luma import luma
from texsense.vision.descriptors.subbands import SubbandStatistics, check_size
from texsense.vision.measures.planes import Plane
from texsense.vision.parts import ImageDescriptor, Vector

Levels = Annotated[int, Field(ge=1, le=5, description="Each is an octave coarser.")]
Filters = Annotated[
    Literal["haar", "db2", "db4", "sym4", "coif1"], Field(description="As PyWavelets names them.")
]


class Wavelet(SubbandStatistics, frozen=True):
    """The mean and variance of each subband of the discrete wavelet transform."""

    kind: Literal["wavelet"] = "wavelet"
    levels: Levels = 3
    filters: Filters = "db4"

    def subbands(self, grey: Plane) -> list[Plane]:
        bands: list[Plane] = []
        for _ in range(self.levels):
            grey, details = pywt.dwt2(grey, self.filters, "periodization")
            bands = [*details, *bands]
        return [grey, *bands]


class DualTreeWavelet(SubbandStatistics, frozen=True):
    """The mean and variance of each subband of the dual-tree complex wavelet transform."""

    kind: Literal["dtcwt"] = "dtcwt"
    levels: Levels = 3

    @model_validator(mode="after")
    def _divides_evenly(self) -> Self:
        check_size(self.size, 2**self.levels)
        return self

    def subbands(self, grey: Plane) -> list[NDArray[np.inexact]]:
        lowpass, levels = dual_tree(grey, self.levels)
        return [np.stack(lowpass), *(band for level in reversed(levels) for band in level)]


class NonSubsampled(ImageDescriptor, frozen=True):
    levels: Levels = 2
    filters: Filters = "db2"

    @model_validator(mode="after")
    def _divides_evenly(self) -> Self:
        check_size(self.size, 2**self.levels)
        return self

    def subbands(self, pixels: NDArray[np.uint8]) -> list[Plane]:
        """In grey levels: the low-pass, then horizontal, vertical and diagonal by finer levels."""
        grey = luma(pixels).astype(np.float32)
        lowpass, *levels = pywt.swt2(grey, self.filters, self.levels, trim_approx=True, norm=True)
        return [lowpass, *(band for level in levels for band in level)]


class WaveletEnergy(NonSubsampled, frozen=True):
    """The energy of each subband of the non-subsampled wavelet transform."""

    kind: Literal["wavelet-energy"] = "wavelet-energy"
    logarithm: bool = Field(default=True, description="Give log(1 + x) of each mean square.")

    def describe(self, pixels: NDArray[np.uint8]) -> Vector:
        energies = np.array([np.square(band).mean() for band in self.subbands(pixels)], np.float32)
        return np.log1p(energies) if self.logarithm else energies
