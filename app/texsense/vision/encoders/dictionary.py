"""Visual words, learnt from a bounded sample of the training images' local features."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
lazy from sklearn.cluster import KMeans

from texsense.vision.parts import LocalFeatures, Tensors
from texsense.vision.reducers.kernels import squared_distances
from texsense.vision.reducers.span import Floats

# 256 MB, whatever the length of a local feature.
_MOST_SAMPLED_VALUES = 2**26
_ITERATIONS = 20


def sample_features(images: Sequence[LocalFeatures], size: int, seed: int) -> Floats:
    """An equal share from each image. Only one image is held at a time."""
    rng = np.random.default_rng(seed)
    size = min(size, _MOST_SAMPLED_VALUES // images[0].values.shape[1])
    share = math.ceil(size / len(images))
    drawn = []
    for index in rng.permutation(len(images))[: math.ceil(size / share)]:
        values = images[int(index)].values
        drawn.append(values[rng.permutation(len(values))[:share]])
    return np.concatenate(drawn, dtype=np.float32)


def learn_words(sample: Floats, count: int, seed: int) -> Tensors:
    """K-means, about the sample's `centre`. `variance` is its mean squared distance from there."""
    centre = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
    centred = sample - centre
    distinct = list({hash(row.tobytes()): index for index, row in enumerate(centred)}.values())
    # K-means++ would take longer than the fit for the thousands of words that voting needs.
    first = centred[np.random.default_rng(seed).permutation(distinct)[:count]]
    variance = np.einsum("ij,ij->i", centred, centred).mean() or 1
    means = KMeans(len(first), init=first, n_init=1, max_iter=_ITERATIONS, tol=0, copy_x=False)
    return {
        "centre": centre,
        "words": means.fit(centred).cluster_centers_,
        "variance": np.array([variance], np.float32),
    }


def nearest_words(values: Floats, words: Floats, count: int) -> tuple[NDArray[np.intp], Floats]:
    """For each local feature, in no order: their indices and their squared distances."""
    distances = squared_distances(values, words)
    count = min(count, len(words))
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return nearest, np.take_along_axis(distances, nearest, axis=1)


def spread_over_words(nearest: NDArray[np.intp], amounts: Floats | float, words: int) -> Floats:
    codes = np.zeros((len(nearest), words), np.float32)
    np.put_along_axis(codes, nearest, amounts, axis=1)
    return codes


def soft_assignments(values: Floats, tensors: Tensors, count: int, sharpness: float) -> Floats:
    nearest, distances = nearest_words(values, tensors["words"], count)
    shares = softmax(-sharpness / tensors["variance"] * distances)
    return spread_over_words(nearest, shares, len(tensors["words"]))


def softmax(logs: Floats) -> Floats:
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
