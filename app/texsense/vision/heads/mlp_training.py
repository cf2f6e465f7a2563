"""Fits the head in NumPy. Loading torch and its optimizers takes longer than the whole fit."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from texsense.vision.heads.adam import Adam
from texsense.vision.heads.mlp import Mlp
from texsense.vision.parts import Labelled, Matrix, Tensors

_NORM_EPSILON = 1e-5


class Parameters(NamedTuple):
    """The first layer has no bias but `shift`, since a batch norm would take it out again."""

    first: Matrix
    gain: Matrix
    shift: Matrix
    last: Matrix
    bias: Matrix


def train_tensors(data: Labelled, settings: Mlp) -> Tensors:
    with threadpool_limits(1, "blas"):  # threads only wait for each other on products this small
        return _train(data, settings)


def _train(data: Labelled, settings: Mlp) -> Tensors:
    features, targets = np.asarray(data.features, np.float32), data.targets
    rng = np.random.default_rng(data.seed)
    start = _initial(rng, features.shape[1], settings.hidden, data.classes)
    adam = Adam(start, settings.learning_rate, settings.weight_decay)
    parameters, slopes = Parameters(*adam.values), Parameters(*adam.gradients)
    # Batches of even size, since a remainder of one or two rows has no usable statistics.
    batches = math.ceil(len(features) / settings.batch_size)
    for epoch in range(settings.epochs):
        for rows in np.array_split(rng.permutation(len(features)), batches):
            kept = rng.random((len(rows), settings.hidden)) >= settings.dropout
            dropout = (kept / (1 - settings.dropout)).astype(np.float32)
            gradients(parameters, features[rows], targets[rows], dropout, settings, out=slopes)
            adam.step()
        data.on_progress(epoch + 1, settings.epochs)

    output = {"output.weight": parameters.last, "output.bias": parameters.bias}
    if not settings.hidden:
        return output
    weight, bias = parameters.first, parameters.shift
    if settings.batch_norm:
        # The whole training set's statistics: running averages lag behind the moving weights.
        hidden = features @ weight.T
        scale = parameters.gain / np.sqrt(hidden.var(axis=0) + _NORM_EPSILON)
        weight = np.asarray(weight * scale[:, None], np.float32)
        bias = np.asarray(bias - hidden.mean(axis=0) * scale, np.float32)
    return {"hidden.weight": weight, "hidden.bias": bias, **output}


def gradients(
    parameters: Parameters,
    inputs: Matrix,
    targets: NDArray[np.intp],
    dropout: Matrix,
    settings: Mlp,
    out: Parameters,
) -> None:
    """Of the batch's mean cross-entropy."""
    first, gain, shift, last, bias = parameters
    active = inputs
    if settings.hidden:
        scaled = inputs @ first.T
        if settings.batch_norm:
            # A product with these is a quicker mean of so few rows than NumPy's own.
            mean = np.full(len(inputs), 1 / len(inputs), np.float32)
            scaled -= mean @ scaled
            deviation = np.sqrt(mean @ np.square(scaled) + _NORM_EPSILON)
            normal = scaled / deviation
            scaled = normal * gain
        scaled += shift
        gate = dropout * (scaled > 0) if settings.relu else dropout
        active = scaled * gate

    by_logits = _by_logits(active @ last.T + bias, targets)
    np.matmul(by_logits.T, active, out=out.last)
    by_logits.sum(axis=0, out=out.bias)
    if not settings.hidden:
        return
    by_hidden = by_logits @ last * gate
    by_hidden.sum(axis=0, out=out.shift)
    if settings.batch_norm:
        (by_hidden * normal).sum(axis=0, out=out.gain)
        by_hidden = gain / deviation * (by_hidden - (out.shift + normal * out.gain) / len(inputs))
    np.matmul(by_hidden.T, inputs, out=out.first)


def _by_logits(logits: Matrix, targets: NDArray[np.intp]) -> Matrix:
    gradient: Matrix = np.exp(logits - logits.max(axis=1, keepdims=True))
    gradient /= gradient.sum(axis=1, keepdims=True)
    gradient[np.arange(len(logits)), targets] -= 1
    gradient /= len(logits)
    return gradient


def _initial(rng: np.random.Generator, width: int, hidden: int, classes: int) -> Parameters:
    def uniform(fan_in: int, *shape: int) -> Matrix:
        return (rng.uniform(-1, 1, shape) / math.sqrt(fan_in)).astype(np.float32)

    return Parameters(
        first=uniform(width, hidden, width),
        gain=np.ones(hidden, np.float32),
        shift=np.zeros(hidden, np.float32),
        last=uniform(hidden or width, classes, hidden or width),
        bias=uniform(hidden or width, classes),
    )
