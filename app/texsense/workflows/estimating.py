"""The job that brings estimates up to date: missing measures first, then each group's predictor."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from texsense.catalog.browse import get_texture
from texsense.catalog.files import read_main_file
from texsense.catalog.renditions import thumbnail
from texsense.catalog.revisions import stamp_textures
from texsense.errors import NotFound, TexsenseError
from texsense.estimates.staleness import is_up_to_date
from texsense.estimates.stored import unmeasured_textures
from texsense.features.measures import (
    MEASURED_SIDE,
    ImportFeatures,
    import_features,
    write_import_features,
)
from texsense.ratings.groups import get_group, list_groups
from texsense.runtime.database import in_batches
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.records import JobRequest, list_jobs
from texsense.runtime.library import Library
from texsense.vision.decoding import decode
from texsense.workflows.import_run import TEXTURES_PER_STEP, THREADS


def refresh_request(library: Library) -> JobRequest | None:
    """The job that brings estimates up to date, or None if they are."""
    with library.database.read() as connection:
        unmeasured = unmeasured_textures(connection)
    if not unmeasured and is_up_to_date(library):
        return None
    return JobRequest(kind="estimate", title="Update the estimates", params={})


def is_refit_seen_to(library: Library) -> bool:
    """A worker will run it, or the user chose to stop the last one."""
    from texsense.runtime.jobs.queue import worker_is_up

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
    from texsense.estimates.backbone import Backbone
    from texsense.estimates.refitting import Refit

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


def _measure_missing(library: Library, job: JobContext) -> dict[str, int]:
    with library.database.read() as connection:
        ids = unmeasured_textures(connection)
    done = estimated = 0
    with ThreadPoolExecutor(THREADS) as pool:
        for batch in in_batches(ids, TEXTURES_PER_STEP):
            job.progress("Estimating", done, len(ids))
            measured = [each for each in pool.map(partial(_measure, library), batch) if each]
            if measured:
                with library.database.change() as change:
                    write_import_features(change.connection, dict(measured))
                    stamp_textures(change, batch)
            done += len(batch)
            estimated += len(measured)
    return {"estimated": estimated, "out_of_reach": len(ids) - estimated}


def _measure(library: Library, texture_id: int) -> tuple[str, ImportFeatures] | None:
    try:
        texture = get_texture(library, texture_id)
        try:
            content = read_main_file(library, texture_id)
        except NotFound:  # a linked original is away
            content = thumbnail(library, texture)
        return texture.digest, import_features(decode(content, min_side=MEASURED_SIDE).image)
    except TexsenseError:
        return None
