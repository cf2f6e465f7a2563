"""Whether an image is like those that a model knows: near one of them, and claimed by a class."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from texsense.classifiers.calibration import Scores
from texsense.vision.parts import Matrix, Tensors

# The share of new images of known classes that may be flagged.
_FALSE_ALARMS = 0.05
# A few images that are much alike would otherwise make any small difference look strange.
_LEAST_LIKENESS_SPREAD, _LEAST_LEAD_SPREAD, _HIGHEST_BAR = 0.05, 0.15, -2.5
_WIDTH = 512
_MOST_KEPT = 4000

Values = NDArray[np.float64]


class Usual(BaseModel, frozen=True, allow_inf_nan=False):
    """The likeness and the lead of held-out images of known classes."""

    likeness: float
    likeness_spread: float = Field(gt=0)
    lead: float
    lead_spread: float = Field(gt=0)
    # An image with less familiarity than this is unfamiliar.
    bar: float = 0

    @classmethod
    def of(cls, likeness: Values, scores: Scores) -> Self:
        lead = _lead(scores)
        usual = cls(
            likeness=likeness.mean(),
            likeness_spread=max(likeness.std(), _LEAST_LIKENESS_SPREAD),
            lead=lead.mean(),
            lead_spread=max(lead.std(), _LEAST_LEAD_SPREAD * lead.mean()) or 1,
        )
        bar = float(np.quantile(usual.familiarity(likeness, scores), _FALSE_ALARMS))
        return usual.model_copy(update={"bar": min(bar, _HIGHEST_BAR)})

    def familiarity(self, likeness: Values, scores: Scores) -> Values:
        # Capped, since a head can be very sure of what is far from all that it has seen.
        lead = np.minimum((_lead(scores) - self.lead) / self.lead_spread, 0.5)
        return np.asarray((likeness - self.likeness) / self.likeness_spread + lead)


def remember(vectors: Matrix, seed: int) -> Tensors:
    rng = np.random.default_rng(seed)
    spans = np.array_split(vectors, vectors.shape[1] // _WIDTH + 1, axis=1)  # std copies its input
    deviation = np.concatenate([span.std(axis=0) for span in spans])
    deviation = np.maximum(deviation, 1e-3 * deviation.mean() or 1)
    signs = rng.choice(np.array([-1, 1], np.float32), len(deviation))
    tensors = {"mean": vectors.mean(axis=0), "scale": signs / deviation}
    folded = _folded(tensors, vectors)[rng.permutation(len(vectors))[:_MOST_KEPT]]
    lengths = _lengths(folded)
    return tensors | {"known": folded / lengths[:, None], "reach": np.asarray(lengths.max())}


def likeness(tensors: Tensors, vectors: Matrix) -> Values:
    """The cosine to the nearest training image, lowered for what lies beyond all of them."""
    folded = _folded(tensors, vectors)
    lengths = _lengths(folded)
    cosines = (folded @ tensors["known"].T).max(axis=1) / lengths
    return np.asarray(cosines * np.minimum(1.5 * tensors["reach"] / lengths, 1), np.float64)


def _lead(scores: Scores) -> Values:
    return np.asarray(scores.max(axis=1) - scores.mean(axis=1), np.float64)


def _lengths(rows: Matrix) -> Matrix:
    return np.asarray(np.maximum(np.linalg.norm(rows, axis=1), 1e-12))


def _folded(tensors: Tensors, vectors: Matrix) -> Matrix:
    """Standardized, and summed to a fixed width under random signs, which keeps angles."""
    width = min(_WIDTH, vectors.shape[1])
    folded = np.zeros((len(vectors), width), np.float32)
    for start in range(0, vectors.shape[1], width):
        span = slice(start, start + width)
        scaled = (vectors[:, span] - tensors["mean"][span]) * tensors["scale"][span]
        folded[:, : scaled.shape[1]] += scaled
    return folded
