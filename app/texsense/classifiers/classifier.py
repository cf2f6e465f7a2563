"""A trained model, ready to turn features into answers."""

import logging

from texsense.classifiers.answers import Outcome, Prediction
from texsense.classifiers.cards import Model
from texsense.classifiers.fitted import Fitted
from texsense.classifiers.registry import read_files
from texsense.classifiers.weights import weights_path
from texsense.errors import Conflict, TexsenseError, Unavailable
from texsense.features.describing import Row, extractor_for
from texsense.runtime.library import Library
from texsense.vision.backbones.spec import WeightsUnavailable

logger = logging.getLogger(__name__)


class Classifier:
    """Its errors reach public callers, so they leave the details, with any paths, to the log."""

    def __init__(self, library: Library, model: Model) -> None:
        self.library = library
        self.card = card = model.card
        try:
            self.fitted = Fitted.from_files(card.method, card.classes, read_files(library, model))
            self.weights = weights_path(library, model.weights_key)
        except FileNotFoundError as error:
            logger.warning("%s", error)
            raise Conflict(
                f"The files of the model {card.name!r} are missing from the library's store.",
                field="model",
                mend="Check TEXSENSE_STORAGE_URL, or train the model again.",
            ) from error

    def check_weights(self) -> None:
        """They must be the very ones that the model was trained on."""
        trained_on = {weights.backbone: weights.sha256 for weights in self.card.weights}
        for network in self.card.method.networks:
            name = network.backbone
            try:
                digest = extractor_for(self.library, network, self.weights).weights_digest
            except WeightsUnavailable as error:
                logger.warning("%s", error.cause)
                raise Unavailable(
                    f"The weights of {name} are not on this machine and can't be downloaded.",
                    field="model",
                    mend="Try again when the model hub can be reached.",
                ) from error
            if digest != trained_on.get(name):
                raise Conflict(
                    f"The weights of {name} on this machine are not those that "
                    f"{self.card.name!r} was trained on.",
                    field="model",
                    mend="Restore those weights, or train the model again.",
                )

    def outcome(self, row: Row) -> Outcome:
        """One image at a time, so that rounding never depends on an image's neighbours."""
        if isinstance(row, TexsenseError):
            return row
        if len(row) != self.fitted.reading.width:
            raise Conflict(
                f"The model {self.card.name!r} was fitted to other features than its recipe gives.",
                field="model",
                mend="Train it again.",
            )
        answers = self.fitted.answer([row])
        pairs = zip(self.fitted.classes, answers.probabilities[0].tolist(), strict=True)
        return Prediction(
            label=answers.labels[0],
            probabilities=dict(sorted(pairs, key=lambda pair: -pair[1])),
            unfamiliar=bool(answers.unfamiliar[0]),
        )
