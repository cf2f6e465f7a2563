"""The demo: generated textures in a library of their own."""

from functools import partial
from io import BytesIO
from typing import Any

from PIL import Image

from texsense.catalog.ingest.target import Target
from texsense.catalog.scan import Entry, Source
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.queue import submit
from texsense.runtime.jobs.records import JobRequest, list_jobs
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.workflows.import_run import ImportRun

NAME = "demo"
TEXTURES = 600


def demo_settings(settings: Settings) -> Settings:
    apart = {"data_dir": settings.data_dir / NAME, "database_url": None, "storage_url": None}
    return settings.model_copy(update=apart)


def demo_request(*, train: bool) -> JobRequest:
    return JobRequest(kind="demo", title="Make the demo textures", params={"train": train})


def run_demo(library: Library, job: JobContext, *, train: bool) -> dict[str, Any]:
    from texsense.vision.procedural import FAMILIES

    source = Source()
    for seed in range(TEXTURES // len(FAMILIES)):
        for family in FAMILIES:
            path = f"{family}/{family.replace(' ', '-')}-{seed + 1:02}.jpg"
            source.add(Entry(path, size=0, stamp=seed, open=partial(_draw, family, seed)))
    run = ImportRun(library, job)
    run.take_in(source, Target(NAME), stage="Making textures")
    if train:
        job.step(partial(_start_training, library))
    return run.summary(NAME)


def _draw(family: str, seed: int) -> BytesIO:
    from texsense.vision.procedural import generate

    file = BytesIO()
    Image.fromarray(generate(family, seed)).save(file, "JPEG", quality=92)
    file.seek(0)
    return file


def _start_training(library: Library) -> None:
    from texsense.workflows.training import collection_request

    attempts = list_jobs(library, kind="train")
    if all(attempt.status in ("failed", "cancelled") for attempt in attempts):
        submit(library, collection_request(NAME, NAME))
