"""Features through the cache, so that none is computed twice."""

import hashlib
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any, Protocol

import numpy as np
from pydantic import TypeAdapter

from texsense.errors import BadInput, TexsenseError
from texsense.features.cache import Vector, read_features, write_features
from texsense.runtime.database import Database, in_batches
from texsense.vision.backbones.extractor import Extractor
from texsense.vision.backbones.spec import BackboneSpec

Reader = Callable[[], bytes]

_SECONDS_BETWEEN_WRITES = 1.0
# A worker that comes up during a long job joins in after at most this many images.
_IMAGES_PER_ROUND = 4096


class Describer(Protocol):
    @property
    def cache_key(self) -> str: ...

    def embed_all(self, sources: Sequence[Reader], /) -> Iterator[Vector | TexsenseError]:
        """One result a source, in order."""


# Has other processes fill the cache, and tells how many images are done. It returns the errors
# of files that must not be opened here, or None if it leaves the work to this process.
Spreader = Callable[
    [Describer, Mapping[str, Reader], Callable[[int], None]], dict[str, TexsenseError] | None
]
# A job sets it, so that whatever it extracts, however deep in its calls, is spread.
spreader: ContextVar[Spreader | None] = ContextVar("spreader", default=None)


def order_of(describer: Describer) -> dict[str, Any] | None:
    """The JSON that another process builds it from, which is its `order` if it has one."""
    if isinstance(describer, Extractor):
        spec = TypeAdapter(BackboneSpec).dump_python(describer.spec, mode="json")
        return {"kind": "backbone", "spec": spec}
    return getattr(describer, "order", None)


def extract_features(
    database: Database,
    extractor: Describer,
    readers: Mapping[str, Reader],
    on_stored: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[tuple[str, Vector | TexsenseError]]:
    """Each digest of `readers` with its features, or with what is wrong with its file.

    New features are stored as they come, so an interrupted run loses about a second of work.
    `on_stored` is then told how many of the missing ones are done, and how many were missing.
    """
    key, spread = extractor.cache_key, spreader.get()
    missing = yield from _cached(database, key, list(readers))

    def report(before: int, done: int) -> None:
        on_stored(before + done, len(missing))

    for start in range(0, len(missing), _IMAGES_PER_ROUND):
        left = missing[start : start + _IMAGES_PER_ROUND]
        end, own = start + len(left), {digest: readers[digest] for digest in left}
        if spread and (crashed := spread(extractor, own, partial(report, start))) is not None:
            yield from crashed.items()
            left = yield from _cached(database, key, [each for each in left if each not in crashed])
        if left:
            yield from _computed(database, extractor, left, own, partial(report, end - len(left)))


def _cached(
    database: Database, key: str, wanted: Sequence[str]
) -> Generator[tuple[str, Vector], None, list[str]]:
    """Returns the digests that the cache lacks."""
    missing: list[str] = []
    for digests in in_batches(wanted, 200):
        with database.read() as connection:
            known = read_features(connection, key, digests)
        missing += (digest for digest in digests if digest not in known)
        yield from known.items()
    return missing


def _computed(
    database: Database,
    extractor: Describer,
    missing: Sequence[str],
    readers: Mapping[str, Reader],
    on_stored: Callable[[int], None],
) -> Iterator[tuple[str, Vector | TexsenseError]]:
    key = extractor.cache_key
    sources = [partial(_read_unchanged, readers[digest], digest) for digest in missing]
    fresh: dict[str, Vector] = {}
    written_at = time.monotonic()
    for done, (digest, result) in enumerate(
        zip(missing, extractor.embed_all(sources), strict=True), 1
    ):
        if not isinstance(result, TexsenseError):
            fresh[digest] = finite(result)
        due = time.monotonic() - written_at >= _SECONDS_BETWEEN_WRITES or done == len(missing)
        if fresh and due:
            with database.write() as connection:
                write_features(connection, key, fresh)
            fresh, written_at = {}, time.monotonic()
            on_stored(done)
        yield digest, result


def _read_unchanged(read: Reader, digest: str) -> bytes:
    """Features of other bytes under this digest would be wrong for good."""
    content = read()
    if hashlib.sha256(content).hexdigest() != digest:
        raise BadInput(
            "The file has changed since it was listed.",
            field="file",
            mend="Run this again, after a rescan if the file is linked into a collection.",
        )
    return content


def finite(vector: Vector) -> Vector:
    if not np.isfinite(vector).all():
        raise BadInput(
            "These weights give features that are not numbers.",
            field="weights",
            mend="Use an intact checkpoint.",
        )
    return vector
