"""Which regions of an image speak for a label. It asks only for answers, so any recipe will do."""

from io import BytesIO
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field

from texsense.classifiers.answers import Prediction
from texsense.classifiers.classifier import Classifier
from texsense.classifiers.described import uncached_rows
from texsense.errors import BadInput, TexsenseError
from texsense.features.describing import readers_of
from texsense.vision.decoding import decode

_CELLS = 6
_WINDOW = 2
_LARGEST_SIDE = 768
_CORNERS = list(product(range(_CELLS - _WINDOW + 1), repeat=2))
# The images that one heat map costs.
HEATMAP_IMAGES = len(_CORNERS) + 1


class Heatmap(Prediction):
    explains: str = Field(description="The label that `evidence` is about.", examples=["wood"])
    evidence: list[list[float]] = Field(
        description="Rows of equal cells over the upright image, from the top left. Each is the "
        "probability of that label for the texture around the cell alone.",
        examples=[[[0.97, 0.41], [0.88, 0.06]]],
    )


def heatmap(classifier: Classifier, content: bytes, label: str | None) -> Heatmap:
    """Hiding a region says little of a texture, which repeats, so each is judged on its own."""
    card = classifier.card
    if label is not None and label not in card.classes:
        raise BadInput(
            f"{card.name!r} has no class {label[:80]!r}.",
            field="label",
            mend="Name one of its classes, or leave the label out to explain the likeliest.",
        )
    image = decode(content, min_side=_LARGEST_SIDE).image
    width, height = (min(max(side, _CELLS), _LARGEST_SIDE) for side in image.size)
    pixels = np.asarray(image.resize((width, height), Image.Resampling.BICUBIC))
    images = [content, *(_filled_with(pixels, *corner) for corner in _CORNERS)]
    rows = uncached_rows(classifier.library, card.method, readers_of(images), classifier.weights)
    predictions = []
    for outcome in map(classifier.outcome, rows):
        if isinstance(outcome, TexsenseError):
            raise outcome
        predictions.append(outcome)

    whole, *regions = predictions
    explains = whole.label if label is None else label
    total, count = np.zeros((2, _CELLS, _CELLS))
    for (row, column), region in zip(_CORNERS, regions, strict=True):
        cells = np.s_[row : row + _WINDOW, column : column + _WINDOW]
        total[cells] += region.probabilities[explains]
        count[cells] += 1
    evidence = (total / count).round(4).tolist()
    return Heatmap(**whole.model_dump(), explains=explains, evidence=evidence)


def _filled_with(pixels: NDArray[np.uint8], row: int, column: int) -> bytes:
    """One window mirrored out to the whole image, so that the texture keeps its scale."""
    height, width, _ = pixels.shape
    top, bottom = (height * edge // _CELLS for edge in (row, row + _WINDOW))
    left, right = (width * edge // _CELLS for edge in (column, column + _WINDOW))
    margins = (top, height - bottom), (left, width - right), (0, 0)
    file = BytesIO()
    Image.fromarray(np.pad(pixels[top:bottom, left:right], margins, "symmetric")).save(file, "BMP")
    return file.getvalue()
