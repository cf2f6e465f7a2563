from typing import Annotated

from fastapi.responses import HTMLResponse
from pydantic import Field

from texsense.catalog.browse import get_collection_id
from texsense.classifiers.recipes import bundled_recipe
from texsense.errors import BadInput
from texsense.evaluation.accuracy.options import Options
from texsense.evaluation.accuracy.outcome import Benchmark
from texsense.evaluation.accuracy.stored import KIND, get_benchmark
from texsense.evaluation.accuracy.variants import MAX_RECIPES, parse_settings
from texsense.evaluation.results import ResultItem, delete_result, list_results
from texsense.reports.documents import CONTENT_POLICY
from texsense.runtime.jobs.records import Job, list_jobs
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.routing import guarded_router
lazy from texsense.evaluation.accuracy.report import html_report
lazy from texsense.runtime.jobs.queue import submit
lazy from texsense.workflows.benchmarking import benchmark_request

router = guarded_router(Access.OWNER, tag="Benchmarks")
routers = [router]


class BenchmarkOrder(Options, frozen=True):
    collection: str = Field(examples=["fabrics"])
    recipes: list[str] = Field(min_length=1, max_length=MAX_RECIPES, examples=[["fast", "vit"]])
    settings: list[Annotated[str, Field(max_length=1000)]] = Field(
        default=[],
        max_length=20,
        description="Each recipe is tested under every combination.",
        examples=[["head.hidden=32,64"]],
    )


class Benchmarks(Items[ResultItem]):
    running: list[Job]


@router.post("/benchmarks", status_code=202)
def start_benchmark(order: BenchmarkOrder, library: CurrentLibrary) -> Job:
    """Tests recipes on a collection's labels. The job's result is the stored benchmark."""
    settings = parse_settings(order.settings)
    if any(key.endswith(".backbone") for key in settings):  # its name says what to download
        raise BadInput(
            "A backbone can't be chosen over HTTP.",
            field="settings",
            mend="Choose a recipe that has it, or use `texsense benchmark`.",
        )
    options = Options(**order.model_dump(include=set(Options.model_fields)))
    recipes = list(map(bundled_recipe, order.recipes))
    with library.database.read() as connection:
        get_collection_id(connection, order.collection)
    return submit(library, benchmark_request(order.collection, recipes, options, settings))


@router.get("/benchmarks")
def list_benchmarks(library: CurrentLibrary) -> Benchmarks:
    """Stored benchmarks, newest first, and those that are under way."""
    running = list_jobs(library, kind=KIND, unfinished=True)
    return Benchmarks(items=list_results(library, KIND), running=running)


@router.get("/benchmarks/{id}")
def read_benchmark(id: int, library: CurrentLibrary) -> Benchmark:
    """Every figure of a benchmark."""
    return get_benchmark(library, id)


@router.get("/benchmarks/{id}/report", response_class=HTMLResponse)
def benchmark_report(id: int, library: CurrentLibrary) -> HTMLResponse:
    """The report as one HTML file, with its plots and pictures."""
    headers = {"Content-Security-Policy": f"{CONTENT_POLICY}; frame-ancestors 'none'"}
    return HTMLResponse(html_report(get_benchmark(library, id)), headers=headers)


@router.delete("/benchmarks/{id}", status_code=204)
def delete_benchmark(id: int, library: CurrentLibrary) -> None:
    """Deletes the result. Images and cached features stay."""
    delete_result(library, KIND, id)
