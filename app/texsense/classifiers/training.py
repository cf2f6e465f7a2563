"""From labelled images and a recipe to a fitted model and what its card says."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from texsense.classifiers.cards import Provenance, Weights
from texsense.classifiers.described import describe
from texsense.classifiers.examples import TrainingSet
from texsense.classifiers.fitting import Trained, fit, tunings_in_fit
from texsense.classifiers.notes import notes_on, notes_on_samples
from texsense.classifiers.recipes import DEFAULT_RECIPE, FALLBACK_RECIPE, Recipe, bundled_recipe
from texsense.classifiers.weights import keep_weights
from texsense.features.describing import extractor_for
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.records import note_headway
from texsense.runtime.library import Library
from texsense.vision.backbones.spec import WeightsUnavailable

_SEED = 0
_FALLBACK_NOTE = (
    f"The weights of the default recipe, {DEFAULT_RECIPE}, could not be downloaded, "
    f"so this model uses {FALLBACK_RECIPE}."
)


@dataclass(frozen=True)
class _Choice:
    recipe: Recipe
    weights: list[Weights]
    notes: list[str]


@dataclass(frozen=True)
class Training:
    fitted: Trained
    provenance: Provenance
    # The store's copy of a fine-tuned backbone.
    tuned_key: str | None


def train(
    library: Library,
    job: JobContext,
    images: TrainingSet,
    recipe: Recipe | None,
    weights: Path | None,
) -> Training:
    """Images that can't be decoded move to `images.skipped`."""
    images.require_two_classes()  # before a download
    choice = _choose(library, job, recipe, weights)
    extracting = True

    def report(stage: str, done: int, total: int | None) -> None:
        if extracting and done and not choice.recipe.learner:
            note_headway(library, job.id)  # a restart now loses nothing
        if extracting and choice.notes:
            stage += f", since the weights of {DEFAULT_RECIPE} could not be downloaded"
        job.progress(stage, done, total)

    readers = {digest: example.read for digest, example in images.examples.items()}
    with describe(
        library, choice.recipe, readers, weights=weights, on_progress=report
    ) as described:
        extracting = False
        for digest, error in described.failed.items():
            images.skip(images.examples.pop(digest).file, error.cause)
        images.require_two_classes()
        labels = [example.label for example in images.examples.values()]
        units = [example.unit for example in images.examples.values()]
        described.tunings_left = tunings_in_fit(choice.recipe)
        fitted = fit(described, list(images.examples), labels, units, seed=_SEED)
        used, tuned_key = choice.weights, None
        if fitted.tuned:
            tuned = {"sha256": fitted.tuned.extractor.weights_digest, "fine_tuned": True}
            used = [used[0].model_copy(update=tuned)]
            tuned_key = keep_weights(library, fitted.tuned.file)

    counts, validation = Counter(sorted(labels)), fitted.validation
    provenance = Provenance(
        recipe=choice.recipe.name,
        backbone=choice.recipe.backbone,
        classes=list(fitted.classes),
        images=len(labels),
        samples=len(set(units)),
        images_by_class=counts,
        validation=validation,
        chosen=fitted.chosen,
        created_at=datetime.now(UTC),
        notes=[
            *choice.notes,
            *images.notes,
            *notes_on_samples(images.examples.values(), validation.accuracy if validation else 0),
            *notes_on(images.labels_found, counts, validation, grid=bool(fitted.chosen)),
        ],
        weights=used,
        method=fitted.recipe,
        seed=_SEED,
    )
    return Training(fitted, provenance, tuned_key)


def _choose(
    library: Library, job: JobContext, named: Recipe | None, weights: Path | None
) -> _Choice:
    def with_weights(recipe: Recipe, *notes: str) -> _Choice:
        used = {}
        for network in recipe.networks:
            job.progress(f"Getting the weights of {network.backbone}")
            extractor = extractor_for(library, network, weights)
            used[network.backbone] = Weights(
                backbone=network.backbone,
                sha256=extractor.weights_digest,
                local=weights is not None,
                licence=None if weights else extractor.licence,
            )
        return _Choice(recipe, list(used.values()), list(notes))

    if named:
        return with_weights(named)
    try:
        return with_weights(bundled_recipe(DEFAULT_RECIPE))
    except WeightsUnavailable:
        try:
            return with_weights(bundled_recipe(FALLBACK_RECIPE), _FALLBACK_NOTE)
        except WeightsUnavailable as error:
            cause = f"Neither {DEFAULT_RECIPE} nor {FALLBACK_RECIPE} has weights. {error.cause}"
            raise WeightsUnavailable(cause, field=error.field, mend=error.mend) from error
