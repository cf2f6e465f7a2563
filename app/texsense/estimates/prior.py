"""Attribute values from image measures alone, for libraries that nobody has rated."""

import json
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from texsense.vision.measures import MEASURE_NAMES

PRIOR_ATTRIBUTES: tuple[str, ...] = (
    "contrast",
    "repetitiveness",
    "granularity",
    "randomness",
    "coarseness",
    "feature_density",
    "directionality",
    "structural_complexity",
    "roughness",
    "regularity",
    "local_direction_consistency",
    "homogeneity",
)


def prior_values(measures: NDArray[np.float32]) -> NDArray[np.float64]:
    """Rows of MEASURE_NAMES to rows of PRIOR_ATTRIBUTES, strictly between 1 and 9."""
    weights, intercepts = _model()
    # Unlike a matrix product, einsum rounds a row alike in any batch, so equal images stay tied.
    return squash(np.einsum("nm,ma->na", measures.astype(np.float64), weights) + intercepts)


def squash(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Onto the 1-9 scale, with tails so long that extreme textures keep their order."""
    return 5 + 4 * scores / np.sqrt(1 + scores * scores)


@cache
def _model() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    terms = json.loads(files("texsense.estimates").joinpath("prior.json").read_bytes())
    weights = [[terms[key].get(name, 0.0) for key in PRIOR_ATTRIBUTES] for name in MEASURE_NAMES]
    return np.array(weights), np.array([terms[key]["intercept"] for key in PRIOR_ATTRIBUTES])
