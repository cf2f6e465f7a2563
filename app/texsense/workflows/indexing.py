"""The job that computes one descriptor's features for every texture that lacks them."""

from functools import partial
from typing import Any

import sqlalchemy as sa

from texsense.catalog.files import read_main_file
from texsense.catalog.scan import Skipped
from texsense.catalog.tables import textures
from texsense.errors import TexsenseError
from texsense.features.cache import Vector, drop_damaged_features
from texsense.features.describing import describer_for
from texsense.features.descriptors import IndexedDescriptor, get_descriptor
from texsense.features.extraction import extract_features
from texsense.features.tables import features
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.records import JobRequest
from texsense.runtime.library import Library

_MOST_NAMED = 1000


def index_request(descriptor: str) -> JobRequest:
    title = f"Index for {descriptor}"
    if isinstance(get_descriptor(descriptor), IndexedDescriptor):
        return JobRequest(kind="index", title=title, params={"descriptor": descriptor})
    # Estimates rest on the features of an import, so their job makes the missing ones.
    return JobRequest(kind="estimate", title=title, params={})


def needs_indexing(library: Library, descriptor: str) -> bool:
    key = get_descriptor(descriptor).cache_key(library)
    return key is None or bool(_lacking(library, key))


def run_index(library: Library, job: JobContext, *, descriptor: str) -> dict[str, Any]:
    """Counts images, so textures with the same file count once."""
    chosen, failed = get_descriptor(descriptor), []
    assert isinstance(chosen, IndexedDescriptor)
    job.progress("Preparing the descriptor")
    with describer_for(library, chosen.part, chosen.weights) as describer:
        chosen.note_cache_key(library, describer.cache_key)
        drop_damaged_features(library.database, [describer.cache_key])
        lacking = _lacking(library, describer.cache_key)
        job.progress("Indexing", 0, len(lacking))
        readers = {digest: partial(read_main_file, library, lacking[digest]) for digest in lacking}
        report = partial(job.progress, "Indexing")
        for digest, result in extract_features(library.database, describer, readers, report):
            if isinstance(result, TexsenseError):
                failed.append((lacking[digest], result.cause))
    return {
        "descriptor": descriptor,
        "indexed": len(lacking) - len(failed),
        "out_of_reach": len(failed),
        "skipped": _named(library, dict(sorted(failed)[:_MOST_NAMED])),
    }


def _named(library: Library, reasons: dict[int, str]) -> list[Skipped]:
    query = sa.select(textures.c.id, textures.c.name).where(textures.c.id.in_(reasons))
    with library.database.read() as connection:
        rows = connection.execute(query.order_by(textures.c.name))
        return [{"file": name, "reason": reasons[texture_id]} for texture_id, name in rows]


def describe_file(library: Library, descriptor: str, content: bytes) -> Vector:
    return get_descriptor(descriptor).of_file(library, content)


def _lacking(library: Library, key: str) -> dict[str, int]:
    """By digest, a texture whose image has no features under `key`."""
    cached = sa.exists().where(features.c.descriptor == key, features.c.digest == textures.c.digest)
    query = sa.select(textures.c.digest, textures.c.id).where(~cached).order_by(textures.c.id)
    with library.database.read() as connection:
        return dict(connection.execute(query).all())
