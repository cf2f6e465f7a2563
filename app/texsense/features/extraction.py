"""Features through the cache, so that none is computed twice."""

import hashlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from texsense.errors import BadInput, TexsenseError
from texsense.features.cache import Vector, read_features, write_features
from texsense.runtime.database import Database, in_batches

Reader = Callable[[], bytes]

_SECONDS_BETWEEN_WRITES = 1.0


class Describer(Protocol):
    @property
    def cache_key(self) -> str: ...

    def embed_all(self, sources: Sequence[Reader], /) -> Iterator[Vector | TexsenseError]:
        """One result a source, in order."""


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
    key = extractor.cache_key
    missing: list[str] = []
    for digests in in_batches(list(readers), 200):
        with database.read() as connection:
            known = read_features(connection, key, digests)
        missing += (digest for digest in digests if digest not in known)
        yield from known.items()
    if not missing:
        return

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
            on_stored(done, len(missing))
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
