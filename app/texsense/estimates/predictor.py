"""One group's fitted model, from an image's features to values and margins."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
lazy from safetensors.numpy import load, save

from texsense.features.networks import DINOV2
from texsense.ratings.attributes import HIGHEST, LOWEST
from texsense.vision.measures import MEASURE_NAMES
from texsense.vision.regression.kernels import Matrix, Standardizer, block_distances, likeness

Floats = NDArray[np.float64]

# With fewer, no check can tell learning from luck.
FEWEST_RATED = 10

_TONE = ("lightness", "deviation", "tamura_contrast", "skewness", "kurtosis")
_IS_TONE_OR_COLOUR = np.isin(
    MEASURE_NAMES, (*_TONE, "chroma", "colour_spread", "warmth", "colour_pattern")
)


class Check(BaseModel):
    """What cross-validation found for one attribute."""

    # "base" keeps the prior (for a person, what `all` knows), and "line" only rescales it.
    # None where there is no base and nothing was learned.
    choice: Literal["base", "line", "process"] | None
    rated_textures: int
    correlation: float | None = None
    prior_correlation: float | None = None
    error: float | None = None
    margin: float | None = None
    coverage: float | None = None


class Card(BaseModel):
    features: Literal["backbone", "measures"] | None = None
    # Of each attribute with enough ratings to check.
    checks: dict[str, Check] = {}
    # Of each attribute with any.
    rated_textures: dict[str, int] = {}

    @property
    def attributes(self) -> list[str]:
        """Those that the predictor gives, in the order of its columns."""
        return sorted(key for key, check in self.checks.items() if check.choice)


class Features(NamedTuple):
    matrix: Matrix
    # Of the blocks of columns. The first two hold the measures.
    widths: Sequence[int]

    def standardizer(self) -> Standardizer:
        """Each measure has its own unit, while a layer's channels share one."""
        variances = np.split(self.matrix.var(0), np.cumsum(self.widths)[:-1])
        for layer in variances[2:]:
            layer[:] = layer.mean()
        deviations = np.sqrt(np.concatenate(variances)) + np.float32(1e-6)
        return Standardizer(self.matrix.mean(0), deviations)


def join_features(measures: Matrix, backbone: Matrix | None) -> Features:
    blocks = [measures[:, _IS_TONE_OR_COLOUR], measures[:, ~_IS_TONE_OR_COLOUR]]
    if backbone is not None:
        blocks += np.hsplit(backbone, len(DINOV2.layers))
    return Features(np.hstack(blocks), [block.shape[1] for block in blocks])


def block_shares(blocks: int) -> Floats:
    """How much each block is expected to tell, before any rating."""
    shares = np.array([0.1, 0.1, *[0.25] * (blocks - 2)])
    return np.asarray(shares / shares.sum())


def widening(nearest: NDArray[np.floating]) -> Floats:
    """How an error grows with the distance to the nearest rated image."""
    return np.sqrt(0.5 + nearest.astype(np.float64))


@dataclass(frozen=True)
class Predictor:
    centre: Matrix
    spread: Matrix
    # The standardized features of the rated images, if any attribute needs them.
    rated: Matrix
    # The last axis of each of these runs over the attributes.
    coefficients: Floats
    block_weights: Floats
    levels: Floats
    slopes: Floats
    margins: Floats

    def predict(self, features: Features, bases: Floats) -> tuple[Floats, Floats]:
        """Values, and half the widths of their 80% intervals. `bases` is NaN where none is."""
        values = self.levels + self.slopes * np.nan_to_num(bases)
        margins = np.tile(self.margins, (len(values), 1))
        if len(self.rated):
            scores = Standardizer(self.centre, self.spread)(features.matrix)
            apart = block_distances(scores, self.rated, features.widths)
            for block, weights in zip(apart, self.block_weights, strict=True):
                values += likeness(block) @ self.coefficients * weights
            overall = np.average(apart, axis=0, weights=block_shares(len(apart)))
            for column in np.flatnonzero(self.block_weights.any(0)):
                own = self.coefficients[:, column] != 0
                margins[:, column] *= widening(overall[:, own].min(1))
        return values.clip(LOWEST, HIGHEST), margins

    def to_bytes(self) -> bytes:
        return save({f.name: np.ascontiguousarray(getattr(self, f.name)) for f in fields(self)})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(**load(content))
