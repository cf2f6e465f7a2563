"""Spreads a job's feature extraction over the workers, in chunks that fill the feature cache."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
import sqlalchemy as sa
from pydantic import TypeAdapter

from texsense.catalog.files import read_main_file
from texsense.catalog.ingest.target import linked_folders
from texsense.catalog.scan import Entry, reopen
from texsense.catalog.tables import texture_files, textures
from texsense.classifiers.duplicates import Fingerprinter
from texsense.classifiers.weights import weights_path
from texsense.errors import BadInput, Conflict, TexsenseError
from texsense.evaluation.retrieval.stimuli import Stimuli
from texsense.features.extraction import Describer, Reader, extract_features, order_of
from texsense.features.handcrafted import HandcraftedDescriber
from texsense.features.kinds import AnyDescriptor
from texsense.features.pool import backbone_pool
from texsense.runtime.jobs.fanning import fan_out, gains_from_chunks
from texsense.runtime.jobs.lanes import CRASH_REASON, Task
from texsense.runtime.jobs.places import describe_places, require_seen
from texsense.runtime.jobs.records import note_headway
from texsense.runtime.library import Library
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.backbones.machine import usable_cores
from texsense.vision.backbones.spec import BackboneSpec
from texsense.vision.backbones.tuning import SMALLEST_TUNED_JOB, TUNING_IMAGES
from texsense.vision.parts import ImageDescriptor

IMAGES_PER_CHUNK = 48

_tuned: WeakSet[Extractor] = WeakSet()


def spread_extraction(
    library: Library,
    job_id: str,
    paths: Sequence[Path],
    describer: Describer,
    readers: Mapping[str, Reader],
    on_progress: Callable[[int], None],
) -> dict[str, TexsenseError] | None:
    """A `features.extraction.Spreader`, for a job that names `paths`."""
    if not gains_from_chunks(library, job_id) or (order := order_of(describer)) is None:
        return None
    # In the order of their digests, each chunk is a fair sample to tune a backbone on.
    items = [[digest, _record_of(readers[digest])] for digest in sorted(readers)]
    folders = linked_folders(library, texture_files.c.digest.in_(list(readers)))
    setup = {
        "order": order,
        "key": describer.cache_key,
        "tune": len(items) >= 2 * SMALLEST_TUNED_JOB,
        "places": describe_places(*map(Path, folders), *paths),
    }
    uses_model = order.get("describer", order)["kind"] == "backbone"
    task = Task(describe_images, setup, IMAGES_PER_CHUNK, threaded=True, uses_model=uses_model)
    crashed: dict[str, TexsenseError] = {}
    results = fan_out(
        library,
        job_id,
        task,
        items,
        count=len(items),
        cores=usable_cores(),
        on_progress=on_progress,
    )
    with closing(results):
        has_stored = False
        for (digest, _), stored in zip(items, results, strict=True):
            if stored is None:
                crashed[str(digest)] = BadInput(CRASH_REASON, field="file")
            elif stored and not has_stored:
                has_stored = True
                note_headway(library, job_id)
    return crashed


def describe_images(
    library: Library,
    items: Sequence[Any],
    *,
    order: dict[str, Any],
    key: str,
    tune: bool,
    places: list[dict[str, Any]],
) -> Iterator[bool]:
    """A chunk. For each image, whether the cache now has its features."""
    readers = _readers(library, items)
    require_seen(places)
    with ExitStack() as leases:
        describer = _describer(library, order, leases)
        if describer.cache_key != key:
            raise Conflict("The weights or settings here are not those of the job.")
        if tune and isinstance(describer, Extractor) and describer not in _tuned:
            _tune(describer, list(readers.values()))
        waiting, stored = deque(readers), {}
        for digest, row in extract_features(library.database, describer, readers):
            stored[digest] = not isinstance(row, TexsenseError)
            while waiting and waiting[0] in stored:  # so that a cancelled chunk stops early
                yield stored[waiting.popleft()]


def _record_of(reader: Reader) -> list[Any] | None:
    """None for a texture of the catalog, which its digest finds."""
    entry = getattr(reader, "__self__", None)
    return entry.record() if isinstance(entry, Entry) and entry.origin else None


def _readers(library: Library, items: Sequence[Any]) -> dict[str, Reader]:
    query = sa.select(textures.c.digest, textures.c.id).order_by(textures.c.id)
    with library.database.read() as connection:
        listed = textures.c.digest.in_([digest for digest, record in items if not record])
        ids = dict(connection.execute(query.where(listed)).all())
    return {
        digest: reopen(library, record).read_image
        if record
        else partial(read_main_file, library, ids.get(digest, 0))  # 0 is not found
        for digest, record in items
    }


def _describer(library: Library, order: dict[str, Any], leases: ExitStack) -> Describer:
    match order["kind"]:
        case "fingerprint":
            return Fingerprinter()
        case "handcrafted":
            part = TypeAdapter(AnyDescriptor).validate_python(order["part"])
            assert isinstance(part, ImageDescriptor)
            return HandcraftedDescriber(part)
        case "shown":
            inner = _describer(library, order["describer"], leases)
            return Stimuli(order["size"], order["grey"], reason="").shown_to(inner)
    spec = TypeAdapter(BackboneSpec).validate_python(order["spec"])
    if spec.weights and library.store.exists(key := f"weights/{spec.weights.name}"):
        spec = replace(spec, weights=weights_path(library, key))
    pool = backbone_pool(library.settings)
    extractor = pool.extractor(spec)
    _ = extractor.weights_digest  # a download must not hold up the pool
    return leases.enter_context(pool.lease(extractor, for_job=True)).extractor


def _tune(extractor: Extractor, readers: Sequence[Reader]) -> None:
    """No chunk is large enough for the extractor to find a faster form worth its while."""
    samples = []
    for read in readers[:TUNING_IMAGES]:
        with suppress(TexsenseError, OSError):
            samples.append(extractor.prepare(read()))
    if samples and extractor.tune(np.stack(samples)):
        _tuned.add(extractor)
