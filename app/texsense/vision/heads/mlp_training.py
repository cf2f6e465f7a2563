"""Fits the head in NumPy. Loading torch and its optimizers takes longer than the whole fit."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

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
    features, targets = np.asarray(data.features, np.float32), data.targets
    rng = np.random.default_rng(data.seed)
    parameters = _initial(rng, features.shape[1], settings.hidden, data.classes)
    adam = Adam(parameters, settings)
    # Batches of even size, since a remainder of one or two rows has no usable statistics.
    batches = math.ceil(len(features) / settings.batch_size)
    with threadpool_limits(1, "blas"):  # threads only wait for each other on products this small
        for epoch in range(settings.epochs):
            for rows in np.array_split(rng.permutation(len(features)), batches):
                kept = rng.random((len(rows), settings.hidden)) >= settings.dropout
                dropout = (kept / (1 - settings.dropout)).astype(np.float32)
                adam.step(gradients(parameters, features[rows], targets[rows], dropout, settings))
            data.on_progress(epoch + 1, settings.epochs)

    output = {"output.weight": parameters.last, "output.bias": parameters.bias}
    if not settings.hidden:
        return output
    weight, bias = parameters.first, parameters.shift
    if settings.batch_norm:
        # The whole training set's statistics: running averages lag behind the moving weights.
        hidden = features @ weight.T
        scale = parameters.gain / np.sqrt(hidden.var(axis=0) + _NORM_EPSILON)
        weight, bias = weight * scale[:, None], bias - hidden.mean(axis=0) * scale
    return {"hidden.weight": weight, "hidden.bias": bias, **output}


def gradients(
    parameters: Parameters,
    inputs: Matrix,
    targets: NDArray[np.intp],
    dropout: Matrix,
    settings: Mlp,
) -> Parameters:
    """Of the batch's mean cross-entropy."""
    first, gain, shift, last, bias = parameters
    if not settings.hidden:
        by_logits = _by_logits(inputs @ last.T + bias, targets)
        unused = np.zeros_like(first), np.zeros_like(gain), np.zeros_like(shift)
        return Parameters(*unused, by_logits.T @ inputs, by_logits.sum(axis=0))

    scaled = hidden = inputs @ first.T
    if settings.batch_norm:
        deviation = np.sqrt(hidden.var(axis=0) + _NORM_EPSILON)
        normal = (hidden - hidden.mean(axis=0)) / deviation
        scaled = normal * gain
    scaled = scaled + shift
    gate = dropout * (scaled > 0) if settings.relu else dropout
    active = scaled * gate

    by_logits = _by_logits(active @ last.T + bias, targets)
    by_hidden = by_scaled = by_logits @ last * gate
    by_gain, by_shift = np.zeros_like(gain), by_scaled.sum(axis=0)
    if settings.batch_norm:
        by_gain = (by_scaled * normal).sum(axis=0)
        by_hidden = gain / deviation * (by_scaled - (by_shift + normal * by_gain) / len(inputs))
    return Parameters(
        by_hidden.T @ inputs, by_gain, by_shift, by_logits.T @ active, by_logits.sum(axis=0)
    )


def _by_logits(logits: Matrix, targets: NDArray[np.intp]) -> Matrix:
    gradient: Matrix = np.exp(logits - logits.max(axis=1, keepdims=True))
    gradient /= gradient.sum(axis=1, keepdims=True)
    gradient[np.arange(len(logits)), targets] -= 1
    gradient /= len(logits)
    return gradient


class Adam:
    """As torch.optim.Adam, in place. A step overwrites the gradients that it is given."""

    def __init__(self, parameters: Parameters, settings: Mlp) -> None:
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
        last=uniform(hidden or width, classes, hidden or width),
        bias=uniform(hidden or width, classes),
    )
