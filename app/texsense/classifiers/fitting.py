"""Fits a recipe on some of a data set's images, and answers for others."""

import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from texsense.classifiers.cards import Validation
from texsense.classifiers.described import Described, TunedNetwork
from texsense.classifiers.familiarity import remember
from texsense.classifiers.fitted import Answers, Fitted, Reading
from texsense.classifiers.lanes import Lanes
from texsense.classifiers.method import Choice, Recipe
from texsense.classifiers.splits import make_folds
from texsense.classifiers.stages import Lesson, encode, fit_encoder
from texsense.classifiers.validation import start_validating

_FOLDS = 5
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Trained(Fitted):
    chosen: Choice
    validation: Validation | None
    tuned: TunedNetwork | None


def fit(
    described: Described,
    digests: Sequence[str],
    labels: Sequence[str],
    groups: Sequence[Hashable],
    *,
    seed: int = 0,
    calibrate: bool = True,
) -> Trained:
    """Sees these images alone. Those with equal `groups` are never validated against each other.

    Without `calibrate` and a grid there is no validation, which changes no label.
    """
    classes = tuple(sorted(set(labels)))
    numbers = {label: number for number, label in enumerate(classes)}
    targets = np.array([numbers[label] for label in labels], np.intp)
    recipe, await_verdict = described.recipe, None
    with Lanes() as lanes:
        if (calibrate or recipe.grid) and (
            folds := make_folds(labels, list(map(str, groups)), _FOLDS, seed)
        ):
            folds = folds[: _folds_used(recipe)]
            await_verdict = start_validating(
                described, digests, classes, targets, folds, seed, lanes
            )
        # Without a grid there is nothing to choose, so the last fit runs beside the folds'.
        if recipe.grid and await_verdict:
            chosen, recipe = await_verdict().choice, await_verdict().recipe
        else:
            chosen, recipe = recipe.middle_candidate()

        tuned = described.fine_tune(recipe, digests, targets, seed)
        lesson = Lesson(targets, seed, partial(described.on_progress, "Fitting the model"))
        lesson.on_progress(0, 1)
        rows = described.rows(recipe, digests, tuned)
        tensors = {"encoder": fit_encoder(recipe, rows, seed)}
        features = encode(recipe, tensors["encoder"], rows)
        tensors["memory"] = remember(features, seed)
        for place, reducer in enumerate(recipe.reducers):
            tensors[f"reducer{place}"] = learnt = reducer.fit(lesson.on(features))
            features = reducer.reduce(learnt, features)
        head = lanes.start(recipe.head.fit, recipe.head, lesson.on(features))
        lanes.finish(lesson.on_progress)
        tensors["head"] = head.result()
        verdict = await_verdict() if await_verdict else None

    if verdict is None:
        return Trained(recipe, classes, Reading(width=len(rows[0])), tensors, chosen, None, tuned)
    reading = Reading(width=len(rows[0]), calibration=verdict.calibration, usual=verdict.usual)
    return Trained(recipe, classes, reading, tensors, chosen, verdict.validation, tuned)


def tunings_in_fit(recipe: Recipe, *, calibrate: bool = True) -> int:
    """How often `fit` fine-tunes the network of a recipe that has one to fine-tune."""
    networks = {candidate.descriptors for _, candidate in recipe.candidates()}
    return 1 + (_folds_used(recipe) * len(networks) if calibrate or recipe.grid else 0)


def _folds_used(recipe: Recipe) -> int:
    """Each costs a fine-tuning. A grid needs one fold to choose on, and another to count on."""
    if recipe.learner:
        return 2 if recipe.grid else 1
    return _FOLDS


def predict(described: Described, fitted: Trained, digests: Sequence[str]) -> Answers:
    rows = described.rows(fitted.recipe, digests, fitted.tuned)
    starts = range(0, len(rows), _ROWS_AT_ONCE)
    labels, *arrays = zip(
        *(fitted.answer(rows[at : at + _ROWS_AT_ONCE]) for at in starts), strict=True
    )
    return Answers([label for part in labels for label in part], *map(np.concatenate, arrays))


def seconds_per_image(described: Described, fitted: Trained, digests: Sequence[str]) -> float:
    """From file to label with no cache, once the model is loaded."""
    list(described.fresh_rows(fitted.recipe, digests[:2], fitted.tuned))
    start = time.perf_counter()
    for row in described.fresh_rows(fitted.recipe, digests, fitted.tuned):
        fitted.answer([row])
    return (time.perf_counter() - start) / len(digests)
