"""What a recipe is made of. A part is its settings, and what it learns is a set of plain arrays."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

Vector = NDArray[np.float32]
Matrix = NDArray[np.float32]
Tensors = dict[str, NDArray[Any]]


class LocalFeatures(NamedTuple):
    values: Matrix
    # Each row's (x, y), from 0 to 1.
    positions: Matrix


@dataclass(frozen=True)
class Labelled:
    """Rows to learn from. Targets count from 0, and each class has at least one row."""

    features: Matrix
    targets: NDArray[np.intp]
    seed: int = 0
    on_progress: Callable[[int, int], None] = lambda done, total: None

    @property
    def classes(self) -> int:
        return int(self.targets.max()) + 1


class Part(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    kind: str

    def check_size(self, images: int) -> None:
        """Refuses more training images than it can take, before any work is spent on them."""


class Descriptor(Part, frozen=True):
    """Turns an image into one flat row, which is what the feature cache keeps."""

    @property
    def local(self) -> bool:
        """Whether the row holds local features, which `unpack` gives to an encoder."""
        return False

    def unpack(self, row: Vector) -> LocalFeatures:
        raise NotImplementedError


class ImageDescriptor(Descriptor, frozen=True):
    """A descriptor that is computed from the pixels alone, with no weights."""

    # Raise this when a change to the code changes the features.
    VERSION: ClassVar[int] = 1

    size: int = Field(default=256, ge=32, le=1024, description="The side that images are given.")

    @abstractmethod
    def describe(self, pixels: NDArray[np.uint8]) -> Vector:
        """`pixels` is `size` x `size` x 3."""


class Encoder(Part, frozen=True):
    @abstractmethod
    def fit(self, images: Sequence[LocalFeatures], seed: int) -> Tensors: ...

    @abstractmethod
    def encode(self, tensors: Tensors, image: LocalFeatures) -> Vector: ...


class Reducer(Part, frozen=True):
    @abstractmethod
    def fit(self, data: Labelled) -> Tensors: ...

    @abstractmethod
    def reduce(self, tensors: Tensors, features: Matrix) -> Matrix: ...


class Head(Part, frozen=True):
    @abstractmethod
    def fit(self, data: Labelled) -> Tensors: ...

    def serial_products(self, data: Labelled) -> int:
        """The multiplications of a long fit on one core, so that several can run side by side."""
        return 0

    def held_out_scores(self, new: Matrix, data: Labelled) -> NDArray[np.floating[Any]]:
        return self.scores(self.fit(data), new)

    @abstractmethod
    def scores(self, tensors: Tensors, features: Matrix) -> NDArray[np.floating[Any]]:
        """One column a class, larger where it is likelier. Calibration makes probabilities."""
