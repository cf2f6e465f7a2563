"""Scores into probabilities that mean what they say, with the order of the classes kept."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

Scores = NDArray[np.floating[Any]]
Probabilities = NDArray[np.float64]

_BINS = 10
_TEMPERATURES = np.geomspace(1e-3, 10, 97)
_ROWS_FOR_HEAD_START = 100
_DOUBTS = (0, 0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5)


class Calibration(BaseModel, frozen=True, allow_inf_nan=False):
    temperature: float = Field(default=1, gt=0)
    # The part of the winner's lead that says nothing, as one whole vote does among SVMs.
    head_start: float = Field(default=0, ge=0)
    # The share spread evenly over the classes: some mistakes come with the highest scores.
    doubt: float = Field(default=0, ge=0, lt=1)

    def probabilities(self, scores: Scores) -> Probabilities:
        odds = np.exp(-_gaps(scores, self.head_start) / self.temperature)
        shares = odds / odds.sum(axis=1, keepdims=True)
        return np.asarray((1 - self.doubt) * shares + self.doubt / scores.shape[1])


def fit_calibration(scores: Scores, targets: NDArray[np.intp]) -> Calibration:
    """Makes the top probability the best forecast that the label is right, on held-out rows."""
    # As in Platt's method, a few rows that are all right don't prove certainty.
    right = ((scores.argmax(axis=1) == targets) * len(targets) + 1) / (len(targets) + 2)
    temperatures = (float(np.ptp(scores, axis=1).mean()) or 1.0) * _TEMPERATURES
    head_starts = [0.0]
    if len(targets) >= _ROWS_FOR_HEAD_START:
        head_starts.append(float(np.quantile(np.sort(_gaps(scores, 0))[:, 1], 0.05)))
    doubts = np.array(_DOUBTS)[:, None]
    losses = np.empty((len(head_starts), len(temperatures), len(doubts)))
    for first, head_start in enumerate(head_starts):
        gaps = _gaps(scores, head_start)
        for second, temperature in enumerate(temperatures):
            share = 1 / np.exp(-gaps / temperature).sum(axis=1)
            top = ((1 - doubts) * share + doubts / scores.shape[1]).clip(1e-9, 1 - 1e-9)
            losses[first, second] = -(np.log(top) @ right + np.log1p(-top) @ (1 - right))
    start, heat, doubt = np.unravel_index(losses.argmin(), losses.shape)
    return Calibration(
        temperature=temperatures[heat], head_start=head_starts[start], doubt=_DOUBTS[doubt]
    )


def calibration_error(confidence: Probabilities, right: NDArray[np.bool_]) -> float:
    """The expected gap between confidence and accuracy, over ten bins of equal width."""
    return float(np.abs(np.bincount(bins_of(confidence), confidence - right)).sum() / len(right))


def bins_of(confidence: Probabilities) -> NDArray[np.intp]:
    return np.minimum((confidence * _BINS).astype(np.intp), _BINS - 1)


def _gaps(scores: Scores, head_start: float) -> NDArray[np.float64]:
    """How far each class lies behind the winner. None catches up wholly."""
    gaps = scores.max(axis=1, keepdims=True) - scores.astype(np.float64)
    return np.asarray(np.maximum(gaps - head_start, gaps / 100))
