"""Every kind of job and of chunk, and what each needs of the worker that runs it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from texsense.catalog.ingest.read import read_files
from texsense.catalog.ingest.target import linked_folders, list_folders
from texsense.catalog.tables import collections, folders
from texsense.errors import BadInput
from texsense.features.extraction import spreader
from texsense.runtime.jobs.claiming import JobKind
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.executor import Executor
from texsense.runtime.library import Library
from texsense.vision.backbones.machine import resolve_device, usable_cores
from texsense.workflows import (
    benchmarking,
    demo,
    estimating,
    evaluating,
    extracting,
    importing,
    indexing,
    labelling,
    training,
)


def _with_model(run: Callable[..., dict[str, Any]]) -> JobKind:
    def run_spread(library: Library, job: JobContext, **params: Any) -> dict[str, Any]:
        paths = [Path(params["path"])] if params.get("path") else []
        token = spreader.set(partial(extracting.spread_extraction, library, job.id, paths))
        try:
            return run(library, job, **params)
        finally:
            spreader.reset(token)

    return JobKind(run_spread, uses_model=True, folders=_linked)


def _linked(library: Library, params: dict[str, Any]) -> list[str]:
    if params.get("path"):
        return []
    if "collection" not in params:
        return linked_folders(library, sa.true())
    named = sa.select(collections.c.id).filter_by(name=params["collection"])
    return linked_folders(library, folders.c.collection_id.in_(named))


def _imported(library: Library, params: dict[str, Any]) -> list[str]:
    with library.database.read() as connection:
        return [each.location or "" for each in list_folders(connection, params["collection"])]


JOB_KINDS = {
    "import": JobKind(importing.run_import),
    "rescan": JobKind(importing.run_rescan, folders=_imported),
    "demo": JobKind(demo.run_demo),
    "estimate": _with_model(estimating.run_estimate),
    "index": _with_model(indexing.run_index),
    "train": _with_model(training.run_training),
    "label": _with_model(labelling.run_labelling),
    "benchmark": _with_model(benchmarking.run_benchmark),
    "evaluate": _with_model(evaluating.run_evaluation),
}
CHUNK_FUNCTIONS = (
    read_files,
    demo.draw_textures,
    estimating.measure_textures,
    extracting.describe_images,
)


def new_executor(library: Library, *, takes_jobs: bool) -> Executor:
    gpu = takes_jobs and has_gpu(library)
    return Executor(
        library, JOB_KINDS, CHUNK_FUNCTIONS, takes_jobs=takes_jobs, cores=usable_cores(), gpu=gpu
    )


def has_gpu(library: Library) -> bool:
    try:
        return resolve_device(library.settings.device) != "cpu"
    except BadInput:  # the first job that needs the device reports it
        return False
