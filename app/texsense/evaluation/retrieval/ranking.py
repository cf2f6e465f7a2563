"""Each target's nearest other textures, by Euclidean distance."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# One row a target, holding the rows of its hits, nearest first.
Hits = NDArray[np.intp]
# Which half each texture is in, for a search that keeps to the target's own.
Halves = NDArray[np.bool_]

_COLUMNS_AT_ONCE = 2048
# As a share of the largest distance. Closer distances than this are one, and go by row.
_ROUNDING_NOISE = 1e-12


def min_max(values: Floats) -> Floats:
    """A constant column adds nothing, as in a search."""
    spans = np.ptp(values, axis=0)
    return np.asarray((values - values.min(0)) / np.where(spans > 1e-9, spans, np.inf))


def random_halves(textures: int, seed: int) -> Halves:
    return np.random.default_rng(seed).permutation(textures).argsort() >= (textures + 1) // 2


def nearest_others(vectors: NDArray[np.floating], count: int, halves: Halves | None = None) -> Hits:
    return nearest_by(squared_distances(vectors), count, halves)


def nearest_by(apart: Floats, count: int, halves: Halves | None = None) -> Hits:
    noise = _ROUNDING_NOISE * apart.max()
    hits = np.empty((len(apart), count), np.intp)
    for target, own in enumerate(apart):
        row = own.copy() if halves is None else np.where(halves == halves[target], own, np.inf)
        row[target] = np.inf
        close = np.flatnonzero(row <= np.partition(row, count - 1)[count - 1] + noise)
        close = close[row[close].argsort()]
        steps = np.cumsum(np.diff(row[close], prepend=0) > noise)
        hits[target] = close[np.lexsort((close, steps))[:count]]
    return hits


def random_others(textures: int, count: int, seed: int) -> Hits:
    random = np.random.default_rng([seed, textures])
    picks = np.array([random.choice(textures - 1, count, replace=False) for _ in range(textures)])
    return np.asarray(picks + (picks >= np.arange(textures)[:, None]))


def squared_distances(vectors: NDArray[np.floating]) -> Floats:
    """In float64, a few columns at a time, since HOG has tens of thousands."""
    products = np.zeros((len(vectors), len(vectors)))
    for start in range(0, vectors.shape[1], _COLUMNS_AT_ONCE):
        block = vectors[:, start : start + _COLUMNS_AT_ONCE].astype(np.float64)
        block -= block.mean(0)
        products += block @ block.T
    lengths = products.diagonal().copy()
    products *= -2
    products += lengths
    products += lengths[:, None]
    return products
