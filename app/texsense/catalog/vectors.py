"""Reads vectors that are stored by image for the textures that have that image."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.revisions import changed_after
from texsense.catalog.tables import textures
from texsense.features.cache import stack_intact
from texsense.features.tables import features

ROWS_AT_ONCE = 5000


def features_of_textures(
    connection: sa.Connection,
    descriptor: str,
    after_revision: int | None,
    *only: sa.ColumnElement[bool],
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float32]]]:
    """Batches of texture ids and their intact vectors."""
    query = sa.select(textures.c.id, features.c.vector, features.c.checksum).where(
        features.c.descriptor == descriptor, features.c.digest == textures.c.digest, *only
    )
    return stack_intact(batches_by_texture(connection, query, after_revision))


def batches_by_texture(
    connection: sa.Connection, query: sa.Select[*tuple[Any, ...]], after_revision: int | None
) -> Iterator[Sequence[Sequence[Any]]]:
    """`query` joins `textures`, of which only those that changed after the revision count."""
    if after_revision is not None:
        changed = sa.select(textures.c.id).where(changed_after(after_revision)).correlate(None)
        # Given only the revision, SQLite would walk all the vectors to find these few textures.
        query = query.where(textures.c.id.in_(changed))
    return connection.execute(query.execution_options(yield_per=ROWS_AT_ONCE)).partitions()
