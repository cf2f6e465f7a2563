"""The job that tests recipes on a folder, a zip, a table or a collection."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from texsense.classifiers.method import Recipe
from texsense.classifiers.sources import open_examples
from texsense.evaluation.accuracy.options import Options
from texsense.evaluation.accuracy.pictures import pictures_for
from texsense.evaluation.accuracy.running import run_recipes
from texsense.evaluation.accuracy.stored import as_benchmark, save_benchmark
from texsense.evaluation.accuracy.variants import Settings, variants_of
from texsense.evaluation.results import result_of_job
from texsense.ratings.wording import listed
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.places import Place
from texsense.runtime.jobs.records import JobRequest
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name


def benchmark_request(
    images: Path | str,
    recipes: Sequence[Recipe],
    options: Options,
    settings: Settings | None = None,
    *,
    label_depth: int = 1,
    weights: Path | None = None,
) -> JobRequest:
    """`images` is a path, or the name of a collection."""
    source: dict[str, Any]
    if isinstance(images, Path):
        # Absolute, since a worker has another working folder.
        path = images.expanduser().absolute()
        name, source = path.name, {"path": str(path), "label_depth": label_depth}
    else:
        name = checked_name(images, field="collection")
        source = {"collection": name}
    title = f"{listed(dict.fromkeys(recipe.name for recipe in recipes), shown=3)} on {name}"
    params: dict[str, Any] = {
        "title": f"Benchmark of {title}",
        "recipes": [each.model_dump(mode="json") for each in variants_of(recipes, settings or {})],
        "options": options.model_dump(),
        "weights": weights and str(weights.expanduser().absolute()),
    }
    paths = (Path(each) for each in (source.get("path"), params["weights"]) if each)
    return JobRequest(
        kind="benchmark",
        title=f"Benchmark {title}",
        params=params | source,
        places=Place.all_of(*paths),
    )


def run_benchmark(
    library: Library,
    job: JobContext,
    *,
    title: str,
    recipes: list[dict[str, Any]],
    options: dict[str, Any],
    weights: str | None,
    **source: Any,
) -> dict[str, Any]:
    if saved := result_of_job(library, job.id):  # it stopped between saving and ending
        return as_benchmark(saved).model_dump(mode="json")
    methods = list(map(Recipe.model_validate, recipes))
    with open_examples(library, job.progress, **source) as images:
        checkpoint = Path(weights) if weights else None
        outcome = run_recipes(library, job, title, images, methods, Options(**options), checkpoint)
        job.progress("Saving")
        pictures = pictures_for(outcome, images)
    return save_benchmark(library, job.id, outcome, pictures).model_dump(mode="json")
