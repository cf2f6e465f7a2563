"""The optimizer of torch.optim.Adam, in NumPy, with as few passes over memory as it allows."""

import math
from collections.abc import Sequence

import numpy as np

from texsense.vision.parts import Matrix

# In numbers: a cache line, and a block whose five arrays stay in a core's own cache for a step.
_LINE = 16
_BLOCK = 32_768


class Adam:
    """Write into `gradients`, and `step` moves `values`. Both have the shapes of `start`."""

    def __init__(self, start: Sequence[Matrix], learning_rate: float, weight_decay: float) -> None:
        self._learning_rate, self._weight_decay = learning_rate, weight_decay
        self._steps = 0
        ends = np.cumsum([each.size for each in start])
        values, gradients, _, _ = arrays = [_aligned(ends[-1]) for _ in range(4)]
        np.concatenate([each.ravel() for each in start], out=values)
        self.values, self.gradients = (
            [
                flat[end - each.size : end].reshape(each.shape)
                for each, end in zip(start, ends, strict=True)
            ]
            for flat in (values, gradients)
        )
        work = _aligned(_BLOCK)
        self._blocks = [
            [*(flat[at : at + _BLOCK] for flat in arrays), work[: len(values) - at]]
            for at in range(0, len(values), _BLOCK)
        ]

    def step(self) -> None:
        self._steps += 1
        # The moments are kept as plain sums; their weights and bias corrections fold into these.
        spread = math.sqrt(0.001 / (1 - 0.999**self._steps))
        rate = self._learning_rate * 0.1 / (1 - 0.9**self._steps) / spread
        for value, gradient, total, squares, work in self._blocks:
            np.multiply(value, self._weight_decay, out=work)
            work += gradient
            total *= 0.9
            total += work
            squares *= 0.999
            squares += np.square(work, out=work)
            np.sqrt(squares, out=work)
            work += 1e-8 / spread
            np.divide(total, work, out=work)
            work *= rate
            value -= work


def _aligned(size: int) -> Matrix:
    """Zeros that start on a cache line, which NumPy's own need not."""
    spare = np.zeros(size + _LINE, np.float32)
    start = -spare.ctypes.data // spare.itemsize % _LINE
    return spare[start : start + size]
