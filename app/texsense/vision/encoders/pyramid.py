"""What all encodings share: a dictionary, the spatial pyramid and its normalization."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from texsense.errors import BadInput
from texsense.vision.encoders.dictionary import learn_words, sample_features
from texsense.vision.parts import Encoder, LocalFeatures, Tensors
from texsense.vision.reducers.scaling import power_normalize
from texsense.vision.reducers.span import Floats

Cells = NDArray[np.bool_]
Words = Annotated[int, Field(ge=1, le=16_384, description="The size of the dictionary.")]
Neighbours = Annotated[int, Field(ge=1, le=64, description="Words that encode each feature.")]
Sharpness = Annotated[
    float,
    Field(
        gt=0,
        le=1000,
        description="A word weighs exp(-sharpness d), where d is its squared distance over the "
        "features' total variance.",
    ),
]

# 4 MB an image.
MOST_VALUES = 2**20


class PyramidEncoder(Encoder, frozen=True):
    words: Words = 1024
    pyramid: tuple[Annotated[int, Field(ge=1, le=8)], ...] = Field(
        default=(1, 2, 4),
        min_length=1,
        max_length=4,
        description="Cells a side at each level. [1] ignores position.",
    )
    power: float = Field(
        default=0.5, gt=0, le=1, description="Of each value, before the vector gets a length of 1."
    )
    sample: int = Field(
        default=20_000, ge=1, le=1_000_000, description="Local features that the dictionary sees."
    )

    def fit(self, images: Sequence[LocalFeatures], seed: int) -> Tensors:
        cells = sum(side**2 for side in self.pyramid)
        length = cells * self.words * self.values_a_word(images[0].values.shape[1])
        if length > MOST_VALUES:
            raise BadInput(
                f"The encoder would give {length:,} values an image; the most is {MOST_VALUES:,}.",
                field="recipe",
                mend="Use fewer words, or a pyramid with fewer cells.",
            )
        return self.learn(sample_features(images, self.sample, seed), seed)

    def encode(self, tensors: Tensors, image: LocalFeatures) -> NDArray[np.float32]:
        cells = pyramid_cells(image.positions, self.pyramid)
        pooled = self.pool(tensors, image.values - tensors["centre"], cells)
        return power_normalize(pooled.ravel(), self.power)

    def learn(self, sample: Floats, seed: int) -> Tensors:
        return learn_words(sample, self.words, seed)

    def values_a_word(self, width: int) -> int:
        return 1

    @abstractmethod
    def pool(self, tensors: Tensors, values: Floats, cells: Cells) -> Floats:
        """The code of each cell, from centred local features. An empty cell gives zeros."""


def pyramid_cells(positions: Floats, sides: Sequence[int]) -> Cells:
    """Which features lie in each cell: level by level, then row by row."""
    levels = []
    for side in sides:
        column, row = (positions * side).astype(int).clip(0, side - 1).T
        levels.append(np.equal.outer(np.arange(side**2), row * side + column))
    return np.concatenate(levels)


def largest(codes: Floats, cells: Cells) -> Floats:
    return np.stack([codes[cell].max(axis=0, initial=0) for cell in cells])


def shares_by_cell(assignments: Floats, cells: Cells) -> Floats:
    """Cells x words x features. They sum to 1 over each level, so that all levels weigh alike."""
    return np.asarray(cells[:, None, :] * assignments.T / len(assignments))
