"""How much an image looks like the nearest of those that a model was trained on."""

import numpy as np
from numpy.typing import NDArray

from texsense.vision.parts import Matrix, Tensors

# The share of new images of known classes that may be flagged.
FALSE_ALARMS = 0.05

_WIDTH = 1024
_MOST_KEPT = 4000


def remember(vectors: Matrix, seed: int) -> Tensors:
    rng = np.random.default_rng(seed)
    deviation = vectors.std(axis=0)
    deviation = np.maximum(deviation, 1e-3 * deviation.mean() or 1)
    signs = rng.choice(np.array([-1, 1], np.float32), len(deviation))
    tensors = {"mean": vectors.mean(axis=0), "scale": signs / deviation}
    kept = rng.permutation(len(vectors))[:_MOST_KEPT]
    return tensors | {"known": _directions(tensors, vectors[kept])}


def familiarity(tensors: Tensors, vectors: Matrix) -> NDArray[np.float32]:
    """The cosine to the nearest training image."""
    return np.asarray((_directions(tensors, vectors) @ tensors["known"].T).max(axis=1))


def least_familiar(held_out: NDArray[np.float32]) -> float:
    """A conformal bound: a new image like the held-out ones falls below it that rarely."""
    rank = int(FALSE_ALARMS * (len(held_out) + 1))
    return float(np.sort(held_out)[max(rank - 1, 0)])


def _directions(tensors: Tensors, vectors: Matrix) -> Matrix:
    """Standardized, folded to a fixed width under random signs, which keeps angles, and unit."""
    width = min(_WIDTH, vectors.shape[1])
    folded = np.zeros((len(vectors), width), np.float32)
    for start in range(0, vectors.shape[1], width):
        span = slice(start, start + width)
        scaled = (vectors[:, span] - tensors["mean"][span]) * tensors["scale"][span]
        folded[:, : scaled.shape[1]] += scaled
    return np.asarray(folded / np.maximum(np.linalg.norm(folded, axis=1, keepdims=True), 1e-12))
