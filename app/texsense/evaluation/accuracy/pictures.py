"""Small pictures of a benchmark's mistakes, kept with its result."""

from base64 import b64encode
from io import BytesIO

from PIL import ImageOps

from texsense.classifiers.examples import TrainingSet
from texsense.errors import TexsenseError
from texsense.evaluation.accuracy.outcome import Outcome, RecipeResult
from texsense.vision.decoding import decode

_SIDE = 144
_RECIPES_IN_DETAIL = 8


def in_detail(outcome: Outcome) -> list[RecipeResult]:
    """The most accurate recipes, in their given order."""
    best = sorted(outcome.results, key=lambda each: -each.accuracy)[:_RECIPES_IN_DETAIL]
    return [each for each in outcome.results if each in best]


def pictures_for(outcome: Outcome, images: TrainingSet) -> dict[str, str]:
    pairs = [pair for result in in_detail(outcome) for pair in result.confused_pairs]
    wanted = {file for pair in pairs for file in pair.files + pair.predicted_files}
    pictures = {}
    for example in images.examples.values():
        if example.file in wanted:
            try:
                image = decode(example.read(), min_side=_SIDE).image
            except TexsenseError:  # deleted meanwhile, which is no reason to lose the figures
                continue
            ImageOps.fit(image, (_SIDE, _SIDE)).save(file := BytesIO(), "JPEG", quality=80)
            pictures[example.file] = b64encode(file.getvalue()).decode()
    return pictures
