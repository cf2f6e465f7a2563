"""Whether an image is like those that a model knows: near one of them, and claimed by a class."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, PositiveFloat

from texsense.classifiers.calibration import Scores
from texsense.vision.parts import Matrix, Tensors

# The share of new images of known classes that may be flagged.
_FALSE_ALARMS = 0.05
# A few images that are much alike would otherwise make any small difference look strange.
_LEAST_SPREADS = 0.05, 0.12, 0.15  # of the cosine, the log of distance, and the lead's own size
_HIGHEST_BAR = -2.5
_WIDTH = 512
_MOST_KEPT = 4000

Values = NDArray[np.float64]


class Usual(BaseModel, frozen=True, allow_inf_nan=False):
    """The two likenesses and the winner's lead, among held-out images of known classes."""

    means: tuple[float, float, float]
    spreads: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    # An image with less familiarity than this is unfamiliar.
    bar: float = 0

    @classmethod
    def of(cls, likeness: Values, scores: Scores) -> Self:
        signs = _signs(likeness, scores)
        means = signs.mean(axis=0)
        least = np.multiply(_LEAST_SPREADS, (1, 1, means[2] or 1))
        usual = cls(means=means.tolist(), spreads=np.maximum(signs.std(axis=0), least).tolist())
        bar = float(np.quantile(usual.familiarity(likeness, scores), _FALSE_ALARMS))
        return usual.model_copy(update={"bar": min(bar, _HIGHEST_BAR)})

    def familiarity(self, likeness: Values, scores: Scores) -> Values:
        by_angle, by_distance, lead = ((_signs(likeness, scores) - self.means) / self.spreads).T
        # The lead is capped, since a head can be very sure of what is far from all it has seen.
        return np.asarray(np.minimum(by_angle, by_distance) + np.minimum(lead, 0.5))


def remember(vectors: Matrix, seed: int) -> Tensors:
    rng = np.random.default_rng(seed)
    spans = np.array_split(vectors, vectors.shape[1] // _WIDTH + 1, axis=1)  # std copies its input
    deviation = np.concatenate([span.std(axis=0) for span in spans])
    deviation = np.maximum(deviation, 1e-3 * deviation.mean() or 1)
    signs = rng.choice(np.array([-1, 1], np.float32), len(deviation))
    tensors = {"mean": vectors.mean(axis=0), "scale": signs / deviation}
    known = _folded(tensors, vectors)[rng.permutation(len(vectors))[:_MOST_KEPT]]
    return tensors | {"known": known, "lengths": _lengths(known)}


def likeness(tensors: Tensors, vectors: Matrix) -> Values:
    """To the nearest training image, by angle and by distance: two columns, larger if nearer.

    Angles tell unseen materials better, but miss a blank or noise, which lies far out.
    """
    folded = _folded(tensors, vectors)
    products, own, theirs = folded @ tensors["known"].T, _lengths(folded), tensors["lengths"]
    cosines = (products / theirs).max(axis=1) / own
    squares = (own**2 + (theirs**2 - 2 * products).min(axis=1)) / vectors.shape[1]
    return np.stack([cosines, -np.log(np.maximum(squares, 1e-3))], axis=1, dtype=np.float64)


def _signs(likeness: Values, scores: Scores) -> Values:
    return np.column_stack([likeness, scores.max(axis=1) - scores.mean(axis=1)])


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
