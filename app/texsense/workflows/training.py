"""The job that trains a classifier on a folder, a zip, a table of paths or a collection."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from texsense.catalog.scan import Skipped
from texsense.classifiers.cards import Model
from texsense.classifiers.recipes import Recipe, bundled_recipe
from texsense.classifiers.registry import model_from_job, save_model
from texsense.classifiers.sources import open_examples
from texsense.classifiers.training import train
from texsense.classifiers.weights import keep_weights, release_weights, weights_path, without_pickle
from texsense.errors import BadInput
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.endings import will_resume
from texsense.runtime.jobs.places import Place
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
    path = path.expanduser().absolute()
    request = _request(name, recipe, path=str(path), label_depth=label_depth)
    return request.model_copy(update={"places": Place.all_of(path)})


def with_weights(library: Library, request: JobRequest, file: Path) -> JobRequest:
    """Copies the file now, so it may move while the job waits, and any worker can reach it."""
    recipe = request.params["recipe"] and Recipe.model_validate(request.params["recipe"])
    if recipe and len({network.backbone for network in recipe.networks}) != 1:
        raise BadInput(
            f"A weights file is for one backbone. {recipe.name} has {recipe.backbone or 'none'}.",
            field="weights",
            mend="Leave the weights out, or choose another recipe.",
        )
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
        _weights(library, job, weights_key, weights_name) as key,
        open_examples(library, job.progress, **source) as images,
    ):
        images.leave_out_test()
        trained = train(library, job, images, chosen, weights_path(library, key))
        job.progress("Saving")
        files = trained.fitted.to_files()
        kept = trained.tuned_key or key
        model = save_model(library, job.id, name, trained.provenance, files, kept)
    return _result(model, images.skipped)


@contextmanager
def _weights(
    library: Library, job: JobContext, given: str | None, users_name: str
) -> Iterator[str | None]:
    """The key of the weights to train with. Copies that no model took over go at the end."""
    if given is None:
        yield None
        return
    keys = [given]
    try:
        keys.append(without_pickle(library, given))
        yield keys[-1]
    except BadInput as error:  # users know the file by its name, not by our copy's
        for key in keys:
            error.cause = error.cause.replace(Path(key).name, users_name)
        raise
    except BaseException as error:
        if will_resume(error):
            keys.clear()
        raise
    finally:
        for key in keys:
            release_weights(library, key, ending_job=job.id)


def _result(model: Model, skipped: list[Skipped]) -> dict[str, Any]:
    by_file = sorted(skipped, key=lambda each: each["file"])
    return model.card.model_dump(mode="json") | {"skipped": by_file}
