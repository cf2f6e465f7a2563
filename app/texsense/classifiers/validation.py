"""Folds of the training images choose from the grid, calibrate, and measure the accuracy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsense.classifiers.calibration import Calibration, Scores, fit_calibration
from texsense.classifiers.cards import Validation
from texsense.classifiers.described import Described
from texsense.classifiers.familiarity import Usual, Values, likeness, remember
from texsense.classifiers.method import Choice, Recipe
from texsense.classifiers.splits import Fold
from texsense.classifiers.stages import Lesson, encode, fit_encoder
from texsense.vision.parts import Matrix


class _HeldOut(NamedTuple):
    scores: Scores
    likeness: Values


@dataclass(frozen=True)
class Verdict:
    choice: Choice
    recipe: Recipe
    calibration: Calibration
    usual: Usual
    validation: Validation


def validate(
    described: Described,
    digests: Sequence[str],
    classes: Sequence[str],
    targets: NDArray[np.intp],
    folds: Sequence[Fold],
    seed: int,
) -> Verdict:
    choices, recipes = zip(*described.recipe.candidates(), strict=True)
    by_fold: list[list[_HeldOut]] = [[] for _ in folds]

    def report(done: int, total: int) -> None:
        finished = sum(map(len, by_fold))
        described.on_progress("Validating", finished, len(folds) * len(recipes))

    for results, fold in zip(by_fold, folds, strict=True):
        train, test = ([digests[row] for row in rows] for rows in fold)
        lesson = Lesson(targets[fold.train], seed, report)
        for held_out in _try_all(described, recipes, train, test, lesson):
            results.append(held_out)

    truth = np.concatenate([targets[fold.test] for fold in folds])
    fold_of = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
    tried = [
        _HeldOut(*map(np.concatenate, zip(*each, strict=True)))
        for each in zip(*by_fold, strict=True)
    ]
    calibrations = [fit_calibration(each.scores, truth) for each in tried]
    right = np.stack([each.scores.argmax(axis=1) == truth for each in tried])
    belief = np.stack(
        [
            calibration.probabilities(each.scores)[np.arange(len(truth)), truth]
            for calibration, each in zip(calibrations, tried, strict=True)
        ]
    )

    def best_on(rows: NDArray[np.bool_]) -> int:
        """The most accurate; among equals, the surest of the truth."""
        return int(np.lexsort((-belief[:, rows].sum(axis=1), -right[:, rows].sum(axis=1)))[0])

    # The winner's own accuracy is flattered, so each fold counts under the other folds' winner.
    winners = np.array([best_on(fold_of != fold) for fold in range(len(folds))])
    hits = right[winners[fold_of], np.arange(len(truth))]
    best = best_on(fold_of >= 0)
    return Verdict(
        choices[best],
        recipes[best],
        calibrations[best],
        Usual.of(tried[best].likeness, tried[best].scores),
        Validation(
            accuracy=float(hits.mean()),
            by_class={classes[at]: float(hits[truth == at].mean()) for at in np.unique(truth)},
            folds=len(folds),
            images=len(truth),
        ),
    )


def _try_all(
    described: Described,
    recipes: Sequence[Recipe],
    train: Sequence[str],
    test: Sequence[str],
    lesson: Lesson,
) -> Iterator[_HeldOut]:
    """Neighbours in the grid share their first parts, which are fitted once."""
    for _, same_descriptors in groupby(recipes, lambda recipe: recipe.descriptors):
        first, *others = same_descriptors
        tuned = described.fine_tune(first, train, lesson.targets, lesson.seed)
        rows = [described.rows(first, digests, tuned) for digests in (train, test)]
        for _, same_encoder in groupby([first, *others], lambda recipe: recipe.encoder):
            group = list(same_encoder)
            words = fit_encoder(group[0], rows[0], lesson.seed)
            known, new = (encode(group[0], words, each) for each in rows)
            near = likeness(remember(known, lesson.seed), new)
            for scores in _scores(group, 0, known, new, lesson):
                yield _HeldOut(scores, near)


def _scores(
    recipes: Sequence[Recipe], depth: int, known: Matrix, new: Matrix, lesson: Lesson
) -> Iterator[Scores]:
    """From the reducer at `depth` on."""
    if depth == len(recipes[0].reducers):
        for recipe in recipes:
            yield recipe.head.scores(recipe.head.fit(lesson.on(known)), new)
        return
    for reducer, group in groupby(recipes, lambda recipe: recipe.reducers[depth]):
        tensors = reducer.fit(lesson.on(known))
        reduced = reducer.reduce(tensors, known), reducer.reduce(tensors, new)
        yield from _scores(list(group), depth + 1, *reduced, lesson)
