"""Square patches of several sizes, laid densely over a square image."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from texsense.vision.backbones.runtime import Pixels

Box = tuple[int, int, int, int]

_PATCHES_AT_ONCE = 64


@dataclass(frozen=True)
class Patches:
    side: int
    sizes: tuple[int, ...]
    stride: int

    def __len__(self) -> int:
        return sum(len(self._starts(size)) ** 2 for size in self.sizes)

    def boxes(self) -> list[Box]:
        return [
            (left, top, left + size, top + size)
            for size in self.sizes
            for top in self._starts(size)
            for left in self._starts(size)
        ]

    def centres(self) -> NDArray[np.float32]:
        """Each patch's (x, y), from 0 to 1."""
        corners = np.array(self.boxes(), np.float32).reshape(-1, 2, 2)
        return np.asarray(corners.mean(axis=1) / self.side)

    def in_batches(self, image: Pixels, size: int) -> Iterator[Pixels]:
        boxes = self.boxes()
        for start in range(0, len(boxes), _PATCHES_AT_ONCE):
            yield _cut(image, boxes[start : start + _PATCHES_AT_ONCE], size)

    def one_of_each(self, images: Pixels, size: int) -> Pixels:
        """A patch from every image, of all sizes between them."""
        boxes = self.boxes()
        picks = np.linspace(0, len(boxes) - 1, len(images), dtype=int)
        pairs = zip(images, picks, strict=True)
        return np.concatenate([_cut(image, [boxes[pick]], size) for image, pick in pairs])

    def _starts(self, size: int) -> range:
        return range(0, self.side - size + 1, self.stride)


def _cut(image: Pixels, boxes: list[Box], size: int) -> Pixels:
    whole = Image.fromarray(image)
    patches = (whole.crop(box).resize((size, size), Image.Resampling.BICUBIC) for box in boxes)
    return np.stack([np.asarray(patch) for patch in patches])
