"""Fits and tests every recipe on the same splits."""

import hashlib
import os
import platform
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from texsense.classifiers.described import Described, describe
from texsense.classifiers.examples import Example, TrainingSet
from texsense.classifiers.fitting import fit, predict, seconds_per_image, tunings_in_fit
from texsense.classifiers.method import Recipe
from texsense.classifiers.notes import notes_on_samples
from texsense.errors import BadInput, Conflict
from texsense.evaluation.accuracy.comparing import compare, notes_on_splits
from texsense.evaluation.accuracy.options import Options
from texsense.evaluation.accuracy.outcome import LeftOut, Outcome, RecipeResult, SplitSize
from texsense.evaluation.accuracy.protocols import Plan, Round, make_plan, most_folds
from texsense.evaluation.accuracy.scoring import Trial, score
from texsense.evaluation.accuracy.subset import subset_of
from texsense.features.pool import backbone_pool
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.library import Library

_TIMED_IMAGES = 16
# With fewer, chance alone gives a calibration error of about 0.03 or more.
_ENOUGH_ANSWERS = 400


def run_recipes(
    library: Library,
    job: JobContext,
    title: str,
    images: TrainingSet,
    recipes: Sequence[Recipe],
    options: Options,
    weights: Path | None = None,
) -> Outcome:
    images.require_two_classes()
    examples = list(images.examples.values())
    if options.subset:
        examples = subset_of(examples, options.subset, options.seed)
    try:
        plan = make_plan(images, examples, options)
    except BadInput as error:
        error.cause = " ".join([*images.notes, error.cause])
        raise
    _require_unchanged(job, examples, plan)
    for recipe in recipes:  # so that the last recipe doesn't fail after hours spent on the first
        recipe.check_size(plan.most_trained)
        for network in recipe.networks:
            job.progress(f"Getting the weights of {network.backbone}")
            _ = backbone_pool(library.settings).extractor(network.spec(weights)).weights_digest

    results = [
        score(recipe, examples, _trials(library, job, recipe, examples, plan, options, weights))
        for recipe in recipes
    ]
    comparisons = compare({r.recipe: r.split_accuracies for r in results}, plan.rounds)
    no_verdict = notes_on_splits(comparisons, most_folds(images, examples)) if comparisons else []
    return Outcome(
        title=title,
        recipe=results[0].recipe,
        accuracy=results[0].accuracy,
        accuracy_sd=results[0].accuracy_sd,
        protocol=plan.protocol,
        description=plan.description,
        images=len(examples),
        images_available=len(images.examples),
        units=len({example.unit for example in examples}),
        classes=list(results[0].per_class),
        splits=[SplitSize(train=len(r.fold.train), test=len(r.fold.test)) for r in plan.rounds],
        options=options,
        machine=f"{platform.system()} on {platform.machine()} with {os.process_cpu_count()} cores",
        notes=no_verdict + _notes(images, examples, options, results) + plan.notes + images.notes,
        results=results,
        comparisons=comparisons,
        skipped=[LeftOut(**each) for each in sorted(images.skipped, key=lambda s: s["file"])],
    )


def _require_unchanged(job: JobContext, examples: Sequence[Example], plan: Plan) -> None:
    """A resumed job keeps its finished splits, which only fit the images that it began with."""
    content = hashlib.sha256(repr([(e.digest, e.label, e.unit) for e in examples]).encode())
    for each in plan.rounds:
        content.update(each.fold.train.tobytes() + each.fold.test.tobytes())
    if job.step(content.hexdigest) != content.hexdigest():
        raise Conflict(
            "The images or their labels changed while the benchmark was interrupted.",
            mend="Start it again. Features that were extracted are kept.",
        )


def _trials(
    library: Library,
    job: JobContext,
    recipe: Recipe,
    examples: Sequence[Example],
    plan: Plan,
    options: Options,
    weights: Path | None,
) -> list[Trial]:
    readers = {example.digest: example.read for example in examples}
    with describe(
        library,
        recipe,
        readers,
        weights=weights,
        training_images=plan.most_trained,
        on_progress=job.progress,
    ) as described:
        for example in examples:  # leaving it out for one recipe would spoil the pairing
            if error := described.failed.get(example.digest):
                raise BadInput(f"{example.file}: {error.cause}", field="file", mend=error.mend)
        trials = []
        for done, each in enumerate(plan.rounds):
            # One steady bar over the splits, which a fit's own reports only check for a cancel.
            report = partial(job.progress, f"Testing {recipe.name}", done, len(plan.rounds))
            report()
            if recipe.learner:
                a_split = tunings_in_fit(recipe, calibrate=options.calibrate)
                described.tunings_left = a_split * (len(plan.rounds) - done)
            else:
                described.on_progress = partial(_regardless, report)
            work = partial(_trial, described, examples, each, options.calibrate, timed=not done)
            trials.append(job.step(work))
    return trials


def _regardless(report: partial[None], *_: object) -> None:
    report()


def _trial(
    described: Described, examples: Sequence[Example], at: Round, calibrate: bool, *, timed: bool
) -> Trial:
    train = [examples[row] for row in at.fold.train]
    tested = [examples[row].digest for row in at.fold.test]
    started = time.perf_counter()
    fitted = fit(
        described,
        [example.digest for example in train],
        [example.label for example in train],
        [example.unit for example in train],
        seed=at.seed,
        calibrate=calibrate,
    )
    fit_seconds = time.perf_counter() - started
    answers = predict(described, fitted, tested)
    spread = [example.digest for example in examples[:: -(-len(examples) // _TIMED_IMAGES)]]
    return Trial(
        rows=at.fold.test.tolist(),
        predicted=list(answers.labels),
        confidence=np.max(answers.probabilities, axis=1).tolist(),
        chosen=fitted.chosen,
        fit_seconds=fit_seconds,
        seconds_per_image=seconds_per_image(described, fitted, spread) if timed else None,
    )


def _notes(
    images: TrainingSet, used: Sequence[Example], options: Options, results: list[RecipeResult]
) -> list[str]:
    notes = []
    if len(used) < len(images.examples):
        notes.append(
            f"This is a subset: {len(used):,} of {len(images.examples):,} images, at most "
            f"{options.subset} a class. Its figures can't be compared with those of the whole set."
        )
    notes += notes_on_samples(used, max(each.accuracy for each in results))
    if len(results) > 2:
        notes.append(
            "The best of several scores owes something to luck, so expect the winner to do a "
            "little worse on new images."
        )
    if not options.calibrate:
        notes.append("Probabilities were not calibrated here, as a trained model's are.")
    elif (tested := sum(map(sum, results[0].confusion))) < _ENOUGH_ANSWERS:
        notes.append(
            f"The calibration error rests on {tested} answers. So few overstate it: on 200, "
            "exact probabilities score about 0.04."
        )
    return notes
