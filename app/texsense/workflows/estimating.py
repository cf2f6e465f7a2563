"""Measures the textures whose cached measures are missing or out of date."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from texsense.catalog.files import digest_of, read_main_file
from texsense.catalog.revisions import stamp_textures
from texsense.errors import TexsenseError
from texsense.estimates.stored import unmeasured_textures
from texsense.features.measures import (
    MEASURED_SIDE,
    ImportFeatures,
    import_features,
    write_import_features,
)
from texsense.runtime.database import in_batches
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.records import JobRequest
from texsense.runtime.library import Library
from texsense.vision.decoding import decode
from texsense.workflows.import_run import TEXTURES_PER_STEP, THREADS


def refresh_request(library: Library) -> JobRequest | None:
    """The job that brings estimates up to date, or None if they are."""
    with library.database.read() as connection:
        if not unmeasured_textures(connection):
            return None
    return JobRequest(kind="estimate", title="Update the estimates", params={})


def run_estimate(library: Library, job: JobContext) -> dict[str, Any]:
    with library.database.read() as connection:
        ids = unmeasured_textures(connection)
    done = estimated = 0
    with ThreadPoolExecutor(THREADS) as pool:
        for batch in in_batches(ids, TEXTURES_PER_STEP):
            job.progress("Estimating", done, len(ids))
            measured = [each for each in pool.map(partial(_measure, library), batch) if each]
            with library.database.change() as change:
                write_import_features(change.connection, dict(measured))
                stamp_textures(change, batch)
            done += len(batch)
            estimated += len(measured)
    return {"estimated": estimated, "out_of_reach": len(ids) - estimated}


def _measure(library: Library, texture_id: int) -> tuple[str, ImportFeatures] | None:
    try:
        content = read_main_file(library, texture_id)
        return digest_of(content), import_features(decode(content, min_side=MEASURED_SIDE).image)
    except TexsenseError:
        return None
