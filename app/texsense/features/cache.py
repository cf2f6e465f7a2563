"""Feature vectors by descriptor and the SHA-256 of the image file."""

import logging
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.features.tables import features
from texsense.runtime.database import Database, in_batches, insert_or_ignore

Vector = NDArray[np.float32]

_STORED_TYPE = np.dtype("<f4")
_ROWS = sa.select(*features.c["digest", "vector", "checksum"])
_Row = sa.Row[*tuple[Any, ...]]

logger = logging.getLogger(__name__)


def read_features(
    connection: sa.Connection, descriptor: str, digests: Iterable[str]
) -> dict[str, Vector]:
    """The vectors that the cache has intact; other digests are left out."""
    return {
        digest: np.frombuffer(vector, _STORED_TYPE)
        for digest, vector, checksum in _stored(connection, descriptor, digests)
        if is_intact(vector, checksum)
    }


def write_features(
    connection: sa.Connection, descriptor: str, vectors: Mapping[str, Vector]
) -> None:
    """A vector that is there stays, unless it is damaged."""
    _delete(connection, descriptor, _damaged(_stored(connection, descriptor, vectors)))
    # Sorted, so that two writers on PostgreSQL take their row locks in the same order.
    packed = {digest: vectors[digest].astype(_STORED_TYPE).tobytes() for digest in sorted(vectors)}
    rows = [
        {"descriptor": descriptor, "digest": digest, "vector": data, "checksum": zlib.crc32(data)}
        for digest, data in packed.items()
    ]
    if rows:
        connection.execute(insert_or_ignore(connection, features), rows)


def drop_damaged_features(database: Database, descriptors: Iterable[str]) -> None:
    """Reads every vector. For a caller that goes on to compute those that are missing."""
    for descriptor in descriptors:
        query = _ROWS.filter_by(descriptor=descriptor).execution_options(yield_per=2000)
        with database.read() as connection:
            damaged = _damaged(connection.execute(query))
        if damaged:
            logger.warning("%d cached features were damaged, and will be remade", len(damaged))
            with database.write() as connection:
                _delete(connection, descriptor, damaged)


def is_intact(vector: bytes, checksum: int | None) -> bool:
    return checksum is None or checksum == zlib.crc32(vector)


def forget_features(connection: sa.Connection, digests: Sequence[str]) -> None:
    for batch in in_batches(digests):
        connection.execute(sa.delete(features).where(features.c.digest.in_(batch)))


def stack_stored(vectors: Sequence[bytes]) -> NDArray[np.float32]:
    """One row for each value of the `vector` column, for readers that join the table."""
    return np.frombuffer(b"".join(vectors), _STORED_TYPE).reshape(len(vectors), -1)


def stack_intact(
    batches: Iterable[Iterable[Sequence[Any]]],
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float32]]]:
    """Ids and vectors from joined rows of id, vector and checksum. Damaged ones are left out."""
    for rows in batches:
        if intact := [row for row in rows if is_intact(row[1], row[2])]:
            yield np.array([row[0] for row in intact]), stack_stored([row[1] for row in intact])


def _stored(connection: sa.Connection, descriptor: str, digests: Iterable[str]) -> Iterator[_Row]:
    for batch in in_batches(sorted(set(digests))):
        query = _ROWS.where(features.c.descriptor == descriptor, features.c.digest.in_(batch))
        yield from connection.execute(query)


def _damaged(rows: Iterable[_Row]) -> list[str]:
    return [digest for digest, vector, checksum in rows if not is_intact(vector, checksum)]


def _delete(connection: sa.Connection, descriptor: str, digests: Sequence[str]) -> None:
    for batch in in_batches(digests):
        own = sa.delete(features).filter_by(descriptor=descriptor)
        connection.execute(own.where(features.c.digest.in_(batch)))
