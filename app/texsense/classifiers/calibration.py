"""Scores into probabilities that mean what they say, with the order of the classes kept."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

Scores = NDArray[np.floating[Any]]
Probabilities = NDArray[np.float64]

_BINS = 10
_TEMPERATURES = np.geomspace(1e-3, 10, 97)
_DOUBTS = (0, 0.005, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5)


class Calibration(BaseModel, frozen=True, allow_inf_nan=False):
    temperature: float = Field(default=1, gt=0)
    # The share spread evenly over the classes: some mistakes come with the highest scores.
    doubt: float = Field(default=0, ge=0, lt=1)

    def probabilities(self, scores: Scores) -> Probabilities:
        return (1 - self.doubt) * _softmax(scores, self.temperature) + self.doubt / scores.shape[1]


def fit_calibration(scores: Scores, targets: NDArray[np.intp]) -> Calibration:
    """Makes the top probability the best forecast that the label is right, on held-out rows."""
    # As in Platt's method, a few rows that are all right don't prove certainty.
    right = ((scores.argmax(axis=1) == targets) * len(targets) + 1) / (len(targets) + 2)
    spread = float(np.ptp(scores, axis=1).mean()) or 1.0
    doubts = np.array(_DOUBTS)[:, None]
    losses = []
    for temperature in spread * _TEMPERATURES:
        top = (1 - doubts) * _softmax(scores, temperature).max(axis=1) + doubts / scores.shape[1]
        top = top.clip(1e-9, 1 - 1e-9)
        losses.append(-(right * np.log(top) + (1 - right) * np.log1p(-top)).mean(axis=1))
    at, doubt = np.unravel_index(np.argmin(losses), np.shape(losses))
    return Calibration(temperature=spread * _TEMPERATURES[at], doubt=_DOUBTS[doubt])


def calibration_error(confidence: Probabilities, right: NDArray[np.bool_]) -> float:
    """The expected gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def _softmax(scores: Scores, temperature: float) -> Probabilities:
    logits = scores.astype(np.float64) / temperature
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
