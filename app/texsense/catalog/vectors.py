"""Reads vectors that are stored by image for the textures that have that image."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.tables import textures
from texsense.features.cache import stack_intact
from texsense.features.tables import features

ROWS_AT_ONCE = 5000
Condition = sa.ColumnElement[bool]


def features_of_textures(
    connection: sa.Connection, descriptor: str, which: Condition
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float32]]]:
    """Batches of texture ids and their intact vectors."""
    own = (features.c.descriptor == descriptor) & (features.c.digest == textures.c.digest)
    columns = features.c.vector, features.c.checksum
    return stack_intact(by_texture(connection, columns, own, which))


def by_texture(
    connection: sa.Connection, columns: Sequence[sa.Column[Any]], own: Condition, which: Condition
) -> Iterator[Sequence[Sequence[Any]]]:
    """Batches of rows: a texture's id, then the columns of its `own` row in their table."""
    # With an inner join, SQLite would walk all the vectors to find those of a few textures.
    query = sa.select(textures.c.id, *columns).outerjoin_from(textures, columns[0].table, own)
    query = query.where(which).execution_options(yield_per=ROWS_AT_ONCE)
    for rows in connection.execute(query).partitions():
        if found := [row for row in rows if row[1] is not None]:
            yield found
