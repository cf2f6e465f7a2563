"""Folds of the training images choose from the grid, calibrate, and measure the accuracy."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsense.classifiers.calibration import Calibration, Scores, fit_calibration
from texsense.classifiers.cards import Validation
from texsense.classifiers.described import Described
from texsense.classifiers.familiarity import Usual, Values, likeness, remember
from texsense.classifiers.lanes import Lanes
from texsense.classifiers.method import Choice, Recipe
from texsense.classifiers.splits import Fold
from texsense.classifiers.stages import Lesson, encode, fit_encoder
from texsense.vision.parts import Matrix


class _Started(NamedTuple):
    scores: Future[Scores]
    likeness: Values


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


def start_validating(
    described: Described,
    digests: Sequence[str],
    classes: Sequence[str],
    targets: NDArray[np.intp],
    folds: Sequence[Fold],
    seed: int,
    lanes: Lanes,
) -> Callable[[], Verdict]:
    """Gives a function that waits for the last fits."""
    candidates = described.recipe.candidates()
    recipes = [recipe for _, recipe in candidates]
    by_fold: list[list[_Started]] = [[] for _ in folds]

    def report(done: int, total: int) -> None:
        finished = sum(each.scores.done() for results in by_fold for each in results)
        described.on_progress("Validating", finished, len(folds) * len(recipes))

    for results, fold in zip(by_fold, folds, strict=True):
        train, test = ([digests[row] for row in rows] for rows in fold)
        lesson = Lesson(targets[fold.train], seed, report)
        for started in _try_all(described, recipes, train, test, lesson, lanes):
            results.append(started)

    @cache
    def verdict() -> Verdict:
        lanes.finish(report)
        tried = [
            _HeldOut(
                np.concatenate([each.scores.result() for each in same_recipe]),
                np.concatenate([each.likeness for each in same_recipe]),
            )
            for same_recipe in zip(*by_fold, strict=True)
        ]
        return _judge(candidates, tried, classes, targets, folds)

    return verdict


def _judge(
    candidates: Sequence[tuple[Choice, Recipe]],
    tried: Sequence[_HeldOut],
    classes: Sequence[str],
    targets: NDArray[np.intp],
    folds: Sequence[Fold],
) -> Verdict:
    truth = np.concatenate([targets[fold.test] for fold in folds])
    fold_of = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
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
        *candidates[best],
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
    lanes: Lanes,
) -> Iterator[_Started]:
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
            for scores in _scores(group, 0, known, new, lesson, lanes):
                yield _Started(scores, near)


def _scores(
    recipes: Sequence[Recipe], depth: int, known: Matrix, new: Matrix, lesson: Lesson, lanes: Lanes
) -> Iterator[Future[Scores]]:
    """From the reducer at `depth` on."""
    if depth == len(recipes[0].reducers):
        for head in (recipe.head for recipe in recipes):
            yield lanes.start(partial(head.held_out_scores, new), head, lesson.on(known))
        return
    for reducer, group in groupby(recipes, lambda recipe: recipe.reducers[depth]):
        tensors = reducer.fit(lesson.on(known))
        reduced = reducer.reduce(tensors, known), reducer.reduce(tensors, new)
        yield from _scores(list(group), depth + 1, *reduced, lesson, lanes)
