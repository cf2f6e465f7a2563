"""From a recipe's answers on each split to its figures."""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from texsense.classifiers.calibration import bins_of, calibration_error
from texsense.classifiers.examples import Example
from texsense.classifiers.method import Recipe
from texsense.evaluation.accuracy.outcome import (
    ClassFigures,
    ConfidenceBin,
    ConfusedPair,
    RecipeResult,
)

_PAIRS = 4
_MISTAKES_SHOWN = 3
_RIGHT_SHOWN = 2

Floats = NDArray[np.float64]


class Trial(TypedDict):
    """One recipe on one split, as JSON, so that a resumed job need not fit it again."""

    rows: list[int]
    predicted: list[str]
    confidence: list[float]
    chosen: dict[str, Any]
    fit_seconds: float
    seconds_per_image: float | None


def score(recipe: Recipe, examples: Sequence[Example], trials: Sequence[Trial]) -> RecipeResult:
    classes, targets = np.unique(np.array([e.label for e in examples], object), return_inverse=True)
    rows = np.concatenate([trial["rows"] for trial in trials])
    predicted = np.searchsorted(classes, [label for t in trials for label in t["predicted"]])
    confidence = np.concatenate([trial["confidence"] for trial in trials])
    right = predicted == targets[rows]
    ends = np.cumsum([len(trial["rows"]) for trial in trials])
    accuracies = [float(part.mean()) for part in np.split(right, ends[:-1])]
    confusion = np.zeros((len(classes),) * 2, int)
    np.add.at(confusion, (targets[rows], predicted), 1)

    def files(label: int, answer: int, count: int) -> list[str]:
        places = np.flatnonzero((targets[rows] == label) & (predicted == answer))
        ranked = rows[places[np.argsort(-confidence[places], kind="stable")]].tolist()
        return [examples[row].file for row in list(dict.fromkeys(ranked))[:count]]

    pairs = [
        ConfusedPair(
            label=classes[label],
            predicted=classes[answer],
            count=confusion[label, answer],
            share=confusion[label, answer] / confusion[label].sum(),
            files=files(label, answer, _MISTAKES_SHOWN),
            predicted_files=files(answer, answer, _RIGHT_SHOWN)
            or [examples[int(np.argmax(targets == answer))].file],
        )
        for label, answer in _most_confused(confusion)
    ]
    per_class = {label: _class_figures(confusion, at) for at, label in enumerate(classes)}
    tested = [each for each in per_class.values() if each.tested]
    return RecipeResult(
        recipe=recipe.name,
        accuracy=np.mean(accuracies),
        accuracy_sd=np.std(accuracies, ddof=1) if len(accuracies) > 1 else None,
        split_accuracies=accuracies,
        balanced_accuracy=np.mean([each.recall or 0 for each in tested]),
        macro_f1=np.mean([each.f1 or 0 for each in tested]),
        calibration_error=calibration_error(confidence, right),
        reliability=_reliability(confidence, right),
        images_per_second=1 / next(filter(None, (trial["seconds_per_image"] for trial in trials))),
        fit_seconds=np.mean([trial["fit_seconds"] for trial in trials]),
        per_class=per_class,
        confusion=confusion.tolist(),
        confused_pairs=pairs,
        chosen=[trial["chosen"] for trial in trials],
        method=recipe.model_dump(mode="json"),
    )


def _reliability(confidence: Floats, right: NDArray[np.bool_]) -> list[ConfidenceBin]:
    places = bins_of(confidence)
    return [
        ConfidenceBin(
            confidence=confidence[inside].mean(), accuracy=right[inside].mean(), count=inside.sum()
        )
        for inside in (places == place for place in np.unique(places))
    ]


def _class_figures(confusion: NDArray[np.int_], at: int) -> ClassFigures:
    right, tested, answered = confusion[at, at], confusion[at].sum(), confusion[:, at].sum()
    return ClassFigures(
        tested=tested,
        recall=right / tested if tested else None,
        precision=right / answered if answered and tested else None,
        f1=2 * right / (tested + answered) if tested else None,
    )


def _most_confused(confusion: NDArray[np.int_]) -> list[tuple[int, int]]:
    mistakes = confusion - np.diag(confusion.diagonal())
    worst = np.argsort(-mistakes, axis=None, kind="stable")[:_PAIRS].tolist()
    return [divmod(place, len(confusion)) for place in worst if mistakes.flat[place]]
