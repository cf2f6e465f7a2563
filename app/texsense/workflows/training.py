"""The job that trains a classifier on a folder, a zip or a collection."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from texsense.catalog.scan import Skipped, open_source
from texsense.classifiers.cards import Model
from texsense.classifiers.examples import TrainingSet, from_collection, from_source
from texsense.classifiers.recipes import Recipe, bundled_recipe
from texsense.classifiers.registry import model_from_job, save_model
from texsense.classifiers.training import train
from texsense.classifiers.weights import keep_weights, release_weights, weights_path
from texsense.errors import BadInput
from texsense.runtime.jobs.context import JobCancelled, JobContext
from texsense.runtime.jobs.records import JobRequest
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name


def collection_request(
    name: str, collection: str, recipe: str | Recipe | None = None
) -> JobRequest:
    """A recipe's name must be one of ours: this is never a way to read a file."""
    chosen = bundled_recipe(recipe) if isinstance(recipe, str) else recipe
    return _request(name, chosen, collection=checked_name(collection, field="collection"))


def path_request(
    name: str, path: Path, recipe: Recipe | None = None, label_depth: int = 1
) -> JobRequest:
    # Absolute, since a worker has another working folder. A zip's own name decides its labels.
    return _request(name, recipe, path=str(path.expanduser().absolute()), label_depth=label_depth)


def with_weights(library: Library, request: JobRequest, file: Path) -> JobRequest:
    """Copies the file now, so it may move while the job waits, and any worker can reach it."""
    params = {"weights_key": keep_weights(library, file.expanduser()), "weights_name": file.name}
    return request.model_copy(update={"params": request.params | params})


def _request(name: str, recipe: Recipe | None, **source: Any) -> JobRequest:
    name = checked_name(name, field="name")
    params = {"name": name, "recipe": recipe and recipe.model_dump(mode="json"), **source}
    return JobRequest(kind="train", title=f"Train {name}", params=params)


def run_training(
    library: Library,
    job: JobContext,
    *,
    name: str,
    recipe: dict[str, Any] | None,
    weights_key: str | None = None,
    weights_name: str = "",
    **source: Any,
) -> dict[str, Any]:
    """The model's card, and the files that were left out."""
    if saved := model_from_job(library, job.id):  # it stopped between saving and ending
        return _result(saved, [])
    chosen = Recipe.model_validate(recipe) if recipe else None
    with (
        _weights(library, job, weights_key, weights_name) as weights,
        _training_set(library, job, **source) as images,
    ):
        head, provenance = train(library, job, images, chosen, weights)
    job.progress("Saving")
    model = save_model(library, job.id, name, provenance, head.to_files(), weights_key)
    return _result(model, images.skipped)


@contextmanager
def _weights(
    library: Library, job: JobContext, key: str | None, users_name: str
) -> Iterator[Path | None]:
    if key is None:
        yield None
        return
    try:
        yield weights_path(library, key)
    except (BadInput, JobCancelled) as error:
        release_weights(library, key, ending_job=job.id)
        if isinstance(error, BadInput):  # users know the file by its name, not by our copy's
            error.cause = error.cause.replace(Path(key).name, users_name)
        raise


@contextmanager
def _training_set(
    library: Library,
    job: JobContext,
    *,
    collection: str = "",
    path: str | None = None,
    label_depth: int = 1,
) -> Iterator[TrainingSet]:
    if path is None:
        yield from_collection(library, collection)
        return
    with open_source(Path(path), leave_out=library.settings.data_dir) as source:
        yield from_source(source, label_depth, partial(job.progress, "Reading files"))


def _result(model: Model, skipped: list[Skipped]) -> dict[str, Any]:
    by_file = sorted(skipped, key=lambda each: each["file"])
    return model.card.model_dump(mode="json") | {"skipped": by_file}
