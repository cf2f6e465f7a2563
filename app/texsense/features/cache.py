"""Feature vectors by descriptor and the SHA-256 of the image file."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.features.tables import features
from texsense.runtime.database import in_batches, insert_or_ignore

Vector = NDArray[np.float32]

_STORED_TYPE = np.dtype("<f4")


def read_features(
    connection: sa.Connection, descriptor: str, digests: Iterable[str]
) -> dict[str, Vector]:
    """The vectors that the cache has; other digests are left out."""
    query = sa.select(features.c.digest, features.c.vector).where(
        features.c.descriptor == descriptor
    )
    return {
        digest: np.frombuffer(vector, _STORED_TYPE)
        for batch in in_batches(sorted(set(digests)))
        for digest, vector in connection.execute(query.where(features.c.digest.in_(batch)))
    }


def write_features(
    connection: sa.Connection, descriptor: str, vectors: Mapping[str, Vector]
) -> None:
    # Sorted, so that two writers on PostgreSQL take their row locks in the same order.
    rows = [
        {
            "descriptor": descriptor,
            "digest": digest,
            "vector": vector.astype(_STORED_TYPE).tobytes(),
        }
        for digest, vector in sorted(vectors.items())
    ]
    if rows:
        connection.execute(insert_or_ignore(connection, features), rows)


def forget_features(connection: sa.Connection, digests: Sequence[str]) -> None:
    for batch in in_batches(digests):
        connection.execute(sa.delete(features).where(features.c.digest.in_(batch)))


def stack_stored(vectors: Sequence[bytes]) -> NDArray[np.float32]:
    """One row for each value of the `vector` column, for readers that join the table."""
    return np.frombuffer(b"".join(vectors), _STORED_TYPE).reshape(len(vectors), -1)
