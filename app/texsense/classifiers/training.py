"""From labelled images and a recipe to a fitted head and what its card says."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np

from texsense.classifiers.cards import Provenance, Weights
from texsense.classifiers.examples import TrainingSet
from texsense.classifiers.recipes import DEFAULT_RECIPE, FALLBACK_RECIPE, Recipe, bundled_recipe
from texsense.errors import TexsenseError
from texsense.features.cache import Vector
from texsense.features.extraction import extract_features
from texsense.features.pool import backbone_pool
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.records import update_job
from texsense.runtime.library import Library
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.backbones.spec import WeightsUnavailable
from texsense.vision.heads import MlpHead, fit_mlp

_SEED = 0
_FEW_IMAGES = 5
_CLASSES_SHOWN = 10
_FALLBACK_NOTE = (
    f"The weights of the default recipe, {DEFAULT_RECIPE}, could not be downloaded, "
    f"so this model uses {FALLBACK_RECIPE}."
)


@dataclass(frozen=True)
class _Choice:
    recipe: Recipe
    extractor: Extractor
    notes: list[str]


def train(
    library: Library,
    job: JobContext,
    images: TrainingSet,
    recipe: Recipe | None,
    weights: Path | None,
) -> tuple[MlpHead, Provenance]:
    """Images that can't be decoded move to `images.skipped`."""
    images.require_two_classes()  # before a download
    choice = _choose(library, job, recipe, weights)
    with backbone_pool(library.settings).lease(choice.extractor, for_job=True) as batcher:
        extractor = batcher.extractor
        stage = f"Extracting {choice.recipe.name} features"
        if choice.notes:
            stage += f", since the weights of {DEFAULT_RECIPE} could not be downloaded"
        vectors = _features(library, job, stage, extractor, images)
    images.require_two_classes()

    labels = [example.label for example in images.examples.values()]
    head = fit_mlp(
        np.stack([vectors[digest] for digest in images.examples]),
        labels,
        seed=_SEED,
        settings=choice.recipe.head,
        on_epoch=partial(job.progress, "Fitting the head"),
    )
    counts = Counter(sorted(labels))
    return head, Provenance(
        recipe=choice.recipe.name,
        backbone=extractor.spec.name,
        classes=list(head.classes),
        images=len(labels),
        images_by_class=counts,
        created_at=datetime.now(UTC),
        notes=choice.notes + _notes_on_data(images, counts),
        weights=Weights(
            sha256=extractor.weights_digest,
            local=weights is not None,
            licence=None if weights else extractor.licence,
        ),
        method=choice.recipe,
        seed=_SEED,
    )


def _choose(
    library: Library, job: JobContext, named: Recipe | None, weights: Path | None
) -> _Choice:
    def with_weights(recipe: Recipe, *notes: str) -> _Choice:
        job.progress(f"Getting the weights of {recipe.descriptor.backbone}")
        extractor = backbone_pool(library.settings).extractor(recipe.descriptor.spec(weights))
        _ = extractor.weights_digest
        return _Choice(recipe, extractor, list(notes))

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


def _features(
    library: Library, job: JobContext, stage: str, extractor: Extractor, images: TrainingSet
) -> dict[str, Vector]:
    def on_stored(done: int, total: int) -> None:
        job.progress(stage, done, total)
        update_job(library, job.id, fruitless_starts=0)  # a restart now loses nothing

    job.progress(stage)
    readers = {digest: example.read for digest, example in images.examples.items()}
    vectors = {}
    for digest, result in extract_features(library.database, extractor, readers, on_stored):
        if isinstance(result, TexsenseError):
            images.skip(images.examples.pop(digest).file, result.cause)
        else:
            vectors[digest] = result
    return vectors


def _notes_on_data(images: TrainingSet, counts: Counter[str]) -> list[str]:
    notes = []
    if lost := sorted(images.labels_found - counts.keys()):
        notes.append(f"No usable image was left for {_listed(lost)}, so it never answers that.")
    if small := [label for label, count in counts.items() if count < _FEW_IMAGES]:
        notes.append(
            f"Fewer than {_FEW_IMAGES} images for {_listed(small)}: expect mistakes there."
        )
    return notes


def _listed(labels: list[str]) -> str:
    shown = ", ".join(map(repr, labels[:_CLASSES_SHOWN]))
    more = len(labels) - _CLASSES_SHOWN
    return f"{shown} and {more} more" if more > 0 else shown
