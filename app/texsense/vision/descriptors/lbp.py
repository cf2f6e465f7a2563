"""Local binary patterns, with scikit-image's codes."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from texsense.vision.descriptors.luma import luma
from texsense.vision.parts import ImageDescriptor, Vector

# "default" has 2 ** points codes. "uniform" has points + 2, and ignores rotation.
Method = Literal["default", "uniform"]


class Lbp(ImageDescriptor, frozen=True):
    """Histograms of local binary patterns, one for each circle of points around a pixel."""

    kind: Literal["lbp"] = "lbp"
    circles: tuple[
        tuple[Annotated[int, Field(ge=4, le=32)], Annotated[float, Field(ge=1, le=16)]], ...
    ] = Field(
        default=((8, 1),), min_length=1, max_length=8, description="Each one's points and radius."
    )
    method: Method = Field(
        default="default",
        description="`default` counts every pattern, of up to 12 points. `uniform` counts the "
        "brighter points, which ignores rotation.",
    )

    @model_validator(mode="after")
    def _few_enough_bins(self) -> Self:
        if self.method == "default" and max(points for points, _ in self.circles) > 12:
            raise ValueError('A circle of more than 12 points needs method = "uniform"')
        return self

    def describe(self, pixels: NDArray[np.uint8]) -> Vector:
        grey = luma(pixels)
        return np.concatenate([lbp_features(grey, *circle, self.method) for circle in self.circles])


def lbp_features(
    grey: NDArray[np.uint8], points: int = 8, radius: float = 1, method: Method = "default"
) -> NDArray[np.float32]:
    """The share of the pixels that has each code."""
    bins = 2**points if method == "default" else points + 2
    counts = np.bincount(lbp_codes(grey, points, radius, method).ravel(), minlength=bins)
    return (counts / grey.size).astype(np.float32)


def lbp_codes(
    grey: NDArray[np.uint8], points: int = 8, radius: float = 1, method: Method = "default"
) -> NDArray[np.uint32]:
    """One code a pixel, for up to 32 points. Beyond the edge the image is black."""
    codes = np.zeros(grey.shape, np.uint32)
    for bit, brighter in enumerate(_comparisons(grey, points, radius)):
        codes |= brighter * np.uint32(1 << bit)
    if method == "default":
        return codes
    changes = np.bitwise_count((codes ^ (codes >> 1)) & np.uint32((1 << points - 1) - 1))
    return np.where(changes <= 2, np.bitwise_count(codes), np.uint32(points + 1))


def _comparisons(
    grey: NDArray[np.uint8], points: int, radius: float
) -> Iterator[NDArray[np.bool_]]:
    """For each point of the circle, where it is at least as bright as the centre."""
    height, width = grey.shape
    margin = int(np.ceil(radius)) + 1
    padded = np.pad(grey, margin).astype(np.float64)
    centre = padded[margin:-margin, margin:-margin]
    angles = 2 * np.pi * np.arange(points) / points
    downs, acrosses = np.round(-radius * np.sin(angles), 5), np.round(radius * np.cos(angles), 5)
    blended = {each: _shifted(padded.T, each, margin, width).T for each in set(acrosses)}
    for down, across in zip(downs, acrosses, strict=True):
        yield _shifted(blended[across], down, margin, height) >= centre


def _shifted(
    padded: NDArray[np.float64], shift: float, margin: int, rows: int
) -> NDArray[np.float64]:
    """Rounding decides the bits of flat areas, so each step rounds as scikit-image's does."""
    start = margin + int(np.floor(shift))
    if shift % 1 == 0:
        return padded[start : start + rows]
    places = np.arange(rows)[:, None] + shift
    part = places - np.floor(places)
    return np.asarray(
        (1 - part) * padded[start : start + rows] + part * padded[start + 1 : start + 1 + rows]
    )
