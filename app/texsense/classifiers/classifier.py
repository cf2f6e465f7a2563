"""A trained model, ready to turn features into answers."""

import logging

from texsense.classifiers.answers import Outcome, Prediction
from texsense.classifiers.cards import Model
from texsense.classifiers.registry import read_files
from texsense.classifiers.weights import weights_path
from texsense.errors import Conflict, TexsenseError, Unavailable
from texsense.features.cache import Vector
from texsense.features.pool import backbone_pool
from texsense.runtime.library import Library
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.backbones.spec import WeightsUnavailable
from texsense.vision.heads import MlpHead

logger = logging.getLogger(__name__)


class Classifier:
    """Its errors reach public callers, so they leave the details, with any paths, to the log."""

    def __init__(self, library: Library, model: Model) -> None:
        self._card = model.card
        self._pool = backbone_pool(library.settings)
        try:
            self._head = MlpHead.from_files(read_files(library, model))
            self._spec = model.card.method.descriptor.spec(weights_path(library, model.weights_key))
        except FileNotFoundError as error:
            logger.warning("%s", error)
            raise Conflict(
                f"The files of the model {model.card.name!r} are missing from the library's store.",
                field="model",
                mend="Check TEXSENSE_STORAGE_URL, or train the model again.",
            ) from error

    def extractor(self) -> Extractor:
        """With the very weights that the model was trained on."""
        card = self._card
        extractor = self._pool.extractor(self._spec)
        try:
            digest = extractor.weights_digest
        except WeightsUnavailable as error:
            logger.warning("%s", error.cause)
            raise Unavailable(
                f"The weights of {card.backbone} are not on this machine and can't be downloaded.",
                field="model",
                mend="Try again when the model hub can be reached.",
            ) from error
        if digest != card.weights.sha256:
            raise Conflict(
                f"The weights of {card.backbone} on this machine are not those that "
                f"{card.name!r} was trained on.",
                field="model",
                mend="Restore those weights, or train the model again.",
            )
        return extractor

    def outcome(self, features: Vector | TexsenseError) -> Outcome:
        """One image at a time, so that rounding never depends on an image's neighbours."""
        if isinstance(features, TexsenseError):
            return features
        row = self._head.probabilities(features[None])[0].tolist()
        ranked = sorted(zip(self._head.classes, row, strict=True), key=lambda pair: -pair[1])
        return Prediction(label=ranked[0][0], probabilities=dict(ranked))
