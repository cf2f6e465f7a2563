"""The features that every texture gets on import: image measures and colours."""

from collections.abc import Mapping

import numpy as np
import sqlalchemy as sa
from PIL import Image

from texsense.features.cache import Vector, write_features
from texsense.vision.colour import COLOUR_VERSION, colour_features
from texsense.vision.measures import MEASURES_VERSION, measure

MEASURES = f"measures-{MEASURES_VERSION}"
COLOUR = f"colour-{COLOUR_VERSION}"
IMPORT_FEATURES = {MEASURES: measure, COLOUR: colour_features}
# Images are decoded no smaller than this for measures, and so for thumbnails.
MEASURED_SIDE = 384

# By cache key.
ImportFeatures = dict[str, Vector]


def import_features(image: Image.Image) -> ImportFeatures:
    return {key: compute(image) for key, compute in IMPORT_FEATURES.items()}


def features_as_json(features: ImportFeatures) -> dict[str, list[float]]:
    return {key: vector.tolist() for key, vector in features.items()}


def features_from_json(features: Mapping[str, list[float]]) -> ImportFeatures:
    return {key: np.array(values, np.float32) for key, values in features.items()}


def write_import_features(
    connection: sa.Connection, by_digest: Mapping[str, ImportFeatures]
) -> None:
    for key in IMPORT_FEATURES:
        write_features(connection, key, {digest: each[key] for digest, each in by_digest.items()})
