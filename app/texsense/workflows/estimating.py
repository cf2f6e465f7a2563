"""The job that brings estimates up to date: missing measures first, then each group's predictor."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from texsense.catalog.browse import get_texture
from texsense.catalog.files import read_main_file
from texsense.catalog.ingest.target import linked_folders
from texsense.catalog.renditions import thumbnail
from texsense.catalog.revisions import stamp_textures
from texsense.errors import NotFound, TexsenseError
from texsense.estimates.staleness import is_up_to_date
from texsense.estimates.stored import unmeasured_textures
from texsense.features.cache import drop_damaged_features
from texsense.features.measures import (
    IMPORT_FEATURES,
    MEASURED_SIDE,
    features_as_json,
    features_from_json,
    import_features,
    write_import_features,
)
from texsense.ratings.groups import get_group, list_groups
from texsense.runtime.database import in_batches
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.fanning import fan_out
from texsense.runtime.jobs.lanes import Task
from texsense.runtime.jobs.places import describe_places, require_seen
from texsense.runtime.jobs.records import JobRequest, list_jobs, note_headway
from texsense.runtime.library import Library
from texsense.vision.backbones.machine import usable_cores
from texsense.vision.decoding import decode
from texsense.workflows.import_run import TEXTURES_PER_STEP
lazy from texsense.estimates.backbone import Backbone
lazy from texsense.estimates.refitting import Refit
lazy from texsense.runtime.jobs.queue import worker_is_up


def refresh_request(library: Library) -> JobRequest | None:
    """The job that brings estimates up to date, or None if they are."""
    with library.database.read() as connection:
        unmeasured = unmeasured_textures(connection)
    if not unmeasured and is_up_to_date(library):
        return None
    return JobRequest(kind="estimate", title="Update the estimates", params={})


def is_refit_seen_to(library: Library) -> bool:
    """A worker will run it, or the user chose to stop the last one."""
    latest = list_jobs(library, kind="estimate", limit=1)
    return worker_is_up(library) or any(job.status == "cancelled" for job in latest)


def refit_request(library: Library, group: str | None) -> JobRequest:
    """The job that fits a group's predictor, or every group's, even if no rating has changed."""
    with library.database.read() as connection:
        groups = list_groups(connection) if group is None else [get_group(connection, group)]
    params = {"forced": [each.key for each in groups]}
    return JobRequest(kind="estimate", title="Refit the estimates", params=params)


def run_estimate(
    library: Library, job: JobContext, *, forced: Sequence[str] = ()
) -> dict[str, Any]:
    """It keeps no steps: the database tells a resumed job what is left to do."""
    if forced:
        drop_damaged_features(library.database, IMPORT_FEATURES)
    result = _measure_missing(library, job)
    with library.database.read() as connection:
        groups = list_groups(connection)  # `all` is first, and personal groups build on it
    backbone = Backbone(library)
    refitted = [
        group.key
        for group in groups
        if Refit(library, backbone, group, job.progress).run(force=group.key in forced)
    ]
    return {**result, "refitted": refitted}


def measure_textures(
    library: Library, ids: Sequence[int], *, places: list[dict[str, Any]]
) -> Iterator[list[Any]]:
    """A chunk. Each texture's digest and features, or nothing if it is out of reach."""
    require_seen(places)
    for texture_id in ids:
        try:
            texture = get_texture(library, texture_id)
            try:
                content = read_main_file(library, texture_id)
            except NotFound:  # a linked original is away
                content = thumbnail(library, texture)
            image = decode(content, min_side=MEASURED_SIDE).image
        except TexsenseError:
            yield []
        else:
            yield [texture.digest, features_as_json(import_features(image))]


def _measure_missing(library: Library, job: JobContext) -> dict[str, int]:
    with library.database.read() as connection:
        ids = unmeasured_textures(connection)
    places = describe_places(*map(Path, linked_folders(library, sa.true()))) if ids else []
    results = fan_out(
        library,
        job.id,
        Task(measure_textures, {"places": places}),
        ids,
        count=len(ids),
        cores=usable_cores(),
        on_progress=lambda done: job.progress("Estimating", done, len(ids)),
    )
    estimated = 0
    with closing(results):
        for batch in in_batches(ids, TEXTURES_PER_STEP):
            if measured := list(filter(None, islice(results, len(batch)))):
                by_digest = {digest: features_from_json(each) for digest, each in measured}
                with library.database.change() as change:
                    write_import_features(change.connection, by_digest)
                    stamp_textures(change, batch)
                note_headway(library, job.id)
            estimated += len(measured)
    return {"estimated": estimated, "out_of_reach": len(ids) - estimated}
