"""Fits the head in NumPy. Loading torch and its optimizers takes longer than the whole fit."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from texsense.vision.heads.mlp import Matrix, MlpSettings

_NORM_EPSILON = 1e-5


class Parameters(NamedTuple):
    """The first layer has no bias, which the batch norm would take out again."""

    first: Matrix
    gain: Matrix
    shift: Matrix
    last: Matrix
    bias: Matrix


def train_tensors(
    features: Matrix,
    targets: NDArray[np.intp],
    settings: MlpSettings,
    seed: int,
    on_epoch: Callable[[int, int], None],
) -> dict[str, Matrix]:
    rng = np.random.default_rng(seed)
    parameters = _initial(rng, features.shape[1], settings.hidden, int(targets.max()) + 1)
    adam = Adam(parameters, settings)
    # Batches of even size, since a remainder of one or two rows has no usable statistics.
    batches = math.ceil(len(features) / settings.batch_size)
    with threadpool_limits(1, "blas"):  # threads only wait for each other on products this small
        for epoch in range(settings.epochs):
            for rows in np.array_split(rng.permutation(len(features)), batches):
                kept = rng.random((len(rows), settings.hidden)) >= settings.dropout
                dropout = (kept / (1 - settings.dropout)).astype(np.float32)
                adam.step(gradients(parameters, features[rows], targets[rows], dropout))
            on_epoch(epoch + 1, settings.epochs)

    # The whole training set's statistics: running averages lag behind the moving weights.
    hidden = features @ parameters.first.T
    scale = parameters.gain / np.sqrt(hidden.var(axis=0) + _NORM_EPSILON)
    return {
        "hidden.weight": parameters.first * scale[:, None],
        "hidden.bias": parameters.shift - hidden.mean(axis=0) * scale,
        "output.weight": parameters.last,
        "output.bias": parameters.bias,
    }


def gradients(
    parameters: Parameters, inputs: Matrix, targets: NDArray[np.intp], dropout: Matrix
) -> Parameters:
    """Of the batch's mean cross-entropy."""
    first, gain, shift, last, bias = parameters
    hidden = inputs @ first.T
    deviation = np.sqrt(hidden.var(axis=0) + _NORM_EPSILON)
    normal = (hidden - hidden.mean(axis=0)) / deviation
    scaled = normal * gain + shift
    gate = dropout * (scaled > 0)
    active = scaled * gate
    logits = active @ last.T + bias

    by_logits = np.exp(logits - logits.max(axis=1, keepdims=True))
    by_logits /= by_logits.sum(axis=1, keepdims=True)
    by_logits[np.arange(len(inputs)), targets] -= 1
    by_logits /= len(inputs)
    by_scaled = by_logits @ last * gate
    by_gain, by_shift = (by_scaled * normal).sum(axis=0), by_scaled.sum(axis=0)
    by_hidden = gain / deviation * (by_scaled - (by_shift + normal * by_gain) / len(inputs))
    return Parameters(
        by_hidden.T @ inputs, by_gain, by_shift, by_logits.T @ active, by_logits.sum(axis=0)
    )


class Adam:
    """As torch.optim.Adam, in place. A step overwrites the gradients that it is given."""

    def __init__(self, parameters: Parameters, settings: MlpSettings) -> None:
        self._settings = settings
        self._steps = 0
        self._state = [
            (value, np.zeros_like(value), np.zeros_like(value), np.zeros_like(value))
            for value in parameters
        ]

    def step(self, gradients: Parameters) -> None:
        self._steps += 1
        # The moments are kept as plain sums; their weights and bias corrections fold into these.
        spread = math.sqrt(0.001 / (1 - 0.999**self._steps))
        rate = self._settings.learning_rate * 0.1 / (1 - 0.9**self._steps) / spread
        for (value, total, squares, work), gradient in zip(self._state, gradients, strict=True):
            gradient += np.multiply(value, self._settings.weight_decay, out=work)
            total *= 0.9
            total += gradient
            squares *= 0.999
            squares += np.square(gradient, out=gradient)
            np.sqrt(squares, out=work)
            work += 1e-8 / spread
            np.divide(total, work, out=work)
            work *= rate
            value -= work


def _initial(rng: np.random.Generator, width: int, hidden: int, classes: int) -> Parameters:
    def uniform(fan_in: int, *shape: int) -> Matrix:
        return (rng.uniform(-1, 1, shape) / math.sqrt(fan_in)).astype(np.float32)

    return Parameters(
        first=uniform(width, hidden, width),
        gain=np.ones(hidden, np.float32),
        shift=np.zeros(hidden, np.float32),
        last=uniform(hidden, classes, hidden),
        bias=uniform(hidden, classes),
    )
