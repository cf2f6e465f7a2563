"""Do and Vetterli's contourlet transform: a Laplacian pyramid, each level split by direction."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator
lazy import pywt

from texsense.vision.descriptors.directional import split_directions
from texsense.vision.descriptors.subbands import SubbandStatistics, check_size
from texsense.vision.measures.planes import Plane

_NINE_SEVEN = ("bior4.4", "periodization")


class Contourlet(SubbandStatistics, frozen=True):
    """The mean and variance of each contourlet subband."""

    kind: Literal["contourlet"] = "contourlet"
    directions: tuple[Literal[4, 8, 16, 32], ...] = Field(
        default=(8, 8, 8), min_length=1, max_length=6, description="By level, from the coarsest."
    )

    @model_validator(mode="after")
    def _divides_evenly(self) -> Self:
        by_level = enumerate(reversed(self.directions))
        check_size(self.size, max(2**level * count // 2 for level, count in by_level))
        return self

    def subbands(self, grey: Plane) -> list[Plane]:
        lowpass, levels = contourlets(grey, self.directions)
        return [lowpass, *(band for level in levels for band in level)]


class Contourlets(NamedTuple):
    lowpass: Plane
    # From the coarsest level, each with a subband for each direction.
    levels: list[list[Plane]]


def contourlets(plane: Plane, directions: Sequence[int]) -> Contourlets:
    levels = []
    for count in reversed(directions):
        coarser = pywt.dwt2(plane, *_NINE_SEVEN)[0]
        levels.append(split_directions(plane - _expand(coarser), count))
        plane = coarser
    return Contourlets(plane, levels[::-1])


def _expand(plane: Plane) -> Plane:
    finer: Plane = pywt.idwt2((plane, (None, None, None)), *_NINE_SEVEN)
    return finer
