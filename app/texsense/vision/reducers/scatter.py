"""What discriminant analysis needs to know of the classes, as a reducer and as a head."""

from typing import NamedTuple

import numpy as np

from texsense.vision.parts import Labelled
from texsense.vision.reducers.span import Floats, solve_damped


class Discriminants(NamedTuple):
    shares: Floats
    means: Floats
    # The inverse of the covariance within classes, times each mean: a column for each class.
    directions: Floats


def discriminants(coordinates: Floats, data: Labelled, shrinkage: float | None) -> Discriminants:
    """`coordinates` are the rows of `data` in their span. No shrinkage means Ledoit and Wolf's."""
    images, width = data.features.shape
    members = np.eye(data.classes)[data.targets]
    counts = members.sum(axis=0)
    means = members.T @ coordinates / counts[:, None]
    residuals = coordinates - means[data.targets]
    covariance = residuals.T @ residuals / images
    variance = np.trace(covariance) / width
    total = np.square(coordinates).sum() / data.features.size
    if variance <= 1e-8 * total:  # no class has two different images
        variance, shrinkage = total or 1, 1
    elif shrinkage is None:
        # Classes of two images make the estimate 0, just where it is most needed.
        shrinkage = max(ledoit_wolf(residuals, covariance, width), 1 / images)
    directions = solve_damped((1 - shrinkage) * covariance, shrinkage * variance, means.T)
    return Discriminants(counts / images, means, directions)


def ledoit_wolf(residuals: Floats, covariance: Floats, width: int) -> float:
    """Rotation changes none of its terms, so the span's coordinates serve for `width` features."""
    size = np.vdot(covariance, covariance)
    noise = (np.mean(np.square(residuals).sum(axis=1) ** 2) - size) / len(residuals)
    from_sphere = size - np.trace(covariance) ** 2 / width
    return float(noise / from_sphere) if 0 <= noise < from_sphere else float(noise > 0)
