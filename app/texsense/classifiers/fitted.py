"""A recipe with all that it has learnt: it turns rows into answers, and saves as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from texsense.classifiers.calibration import Calibration, Probabilities
from texsense.classifiers.familiarity import Usual, Values, likeness
from texsense.classifiers.method import Recipe
from texsense.classifiers.stages import encode
from texsense.vision.parts import Tensors, Vector

SETTINGS_FILE, TENSORS_FILE = "fitted.json", "fitted.safetensors"


class Answers(NamedTuple):
    labels: list[str]
    # One row an image, one column for each of the model's classes.
    probabilities: Probabilities
    # Larger for images that are more like the training images.
    familiarity: Values
    unfamiliar: NDArray[np.bool_]


class Reading(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """How a model reads the numbers that go into its parts and come out of them."""

    # The length of the descriptors' row.
    width: int = Field(ge=1, le=2**24)
    calibration: Calibration = Calibration()
    # None where no image could be held out to find it.
    usual: Usual | None = None


@dataclass(frozen=True)
class Fitted:
    # With the grid's choice filled in.
    recipe: Recipe
    classes: tuple[str, ...]
    reading: Reading
    # By part: encoder, memory, reducer0, reducer1 and so on, and head.
    tensors: Mapping[str, Tensors]

    def answer(self, rows: Sequence[Vector]) -> Answers:
        recipe, tensors, usual = self.recipe, self.tensors, self.reading.usual
        features = encode(recipe, tensors.get("encoder", {}), rows)
        near = likeness(tensors["memory"], features)
        for place, reducer in enumerate(recipe.reducers):
            features = reducer.reduce(tensors.get(f"reducer{place}", {}), features)
        scores = recipe.head.scores(tensors["head"], features)
        familiarity = usual.familiarity(near, scores) if usual else near[:, 0]
        return Answers(
            labels=[self.classes[index] for index in scores.argmax(axis=1)],
            probabilities=self.reading.calibration.probabilities(scores),
            familiarity=familiarity,
            unfamiliar=familiarity < (usual.bar if usual else -np.inf),
        )

    def to_files(self) -> dict[str, bytes]:
        # safetensors writes an array's memory as it lies, so a transposed one must be copied.
        flat = {
            f"{part}/{name}": np.asarray(array, order="C")
            for part, tensors in self.tensors.items()
            for name, array in tensors.items()
        }
        return {
            SETTINGS_FILE: self.reading.model_dump_json().encode(),
            TENSORS_FILE: safetensors.numpy.save(flat),
        }

    @classmethod
    def from_files(cls, recipe: Recipe, classes: Sequence[str], files: Mapping[str, bytes]) -> Self:
        tensors: dict[str, Tensors] = {}
        for key, array in safetensors.numpy.load(files[TENSORS_FILE]).items():
            part, _, name = key.partition("/")
            tensors.setdefault(part, {})[name] = array
        return cls(
            recipe, tuple(classes), Reading.model_validate_json(files[SETTINGS_FILE]), tensors
        )
