"""The demo: generated textures in a library of their own."""

from collections.abc import Iterator, Sequence
from functools import partial
from io import BytesIO
from typing import Any

from PIL import Image

from texsense.catalog.ingest.plan import Item
from texsense.catalog.ingest.read import read_files
from texsense.catalog.ingest.target import Target
from texsense.catalog.scan import Entry, Source
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.queue import submit
from texsense.runtime.jobs.records import JobRequest, list_jobs
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.studies.creating import create_study
from texsense.studies.describing import list_studies
from texsense.studies.design import Design
from texsense.studies.dry_run import dry_run
from texsense.studies.editing import set_status
from texsense.workflows.import_run import ImportRun
lazy from texsense.vision.procedural import FAMILIES, generate
lazy from texsense.workflows.training import collection_request

NAME = "demo"
TEXTURES = 600
STUDY = "Demo study"


def demo_settings(settings: Settings) -> Settings:
    apart = {"data_dir": settings.data_dir / NAME, "database_url": None, "storage_url": None}
    return settings.model_copy(update=apart)


def demo_request(*, train: bool) -> JobRequest:
    return JobRequest(kind="demo", title="Make the demo textures", params={"train": train})


def run_demo(library: Library, job: JobContext, *, train: bool) -> dict[str, Any]:
    run = ImportRun(
        library,
        job,
        stage="Making textures",
        record=lambda entry: [entry.path, entry.stamp],
        reopen=_entry,
        read=draw_textures,
    )
    run.take_in(partial(_list, library), Target(NAME), None)
    job.progress("Simulating a study")
    job.step(partial(_simulate_study, library))
    if train:
        job.step(partial(_start_training, library))
    return run.summary(NAME)


def draw_textures(library: Library, items: Sequence[Item], **setup: Any) -> Iterator[Any]:
    """A chunk."""
    return read_files(library, items, reopen=_entry, **setup)


def _list(library: Library) -> Source:
    source = Source()
    for seed in range(TEXTURES // len(FAMILIES)):
        for family in FAMILIES:
            path = f"{family}/{family.replace(' ', '-')}-{seed + 1:02}.jpg"
            source.add(_entry(library, [path, seed]))
    return source


def _entry(_library: Library, record: list[Any]) -> Entry:
    path, seed = record
    return Entry(path, size=0, stamp=seed, open=partial(_draw, path.partition("/")[0], seed))


def _draw(family: str, seed: int) -> BytesIO:
    file = BytesIO()
    Image.fromarray(generate(family, seed)).save(file, "JPEG", quality=92)
    file.seek(0)
    return file


def _simulate_study(library: Library) -> None:
    """Only into a library without studies, so that the user's changes stay."""
    if not list_studies(library):
        study = create_study(library, STUDY, Design(collection=NAME, stimuli=60, size=384, seed=0))
        dry_run(library, study.id, careless=2)
        set_status(library, study.id, "open")


def _start_training(library: Library) -> None:
    attempts = list_jobs(library, kind="train")
    if all(attempt.status in ("failed", "cancelled") for attempt in attempts):
        submit(library, collection_request(NAME, NAME))
