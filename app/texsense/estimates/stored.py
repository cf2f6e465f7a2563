"""Estimates for the catalog's textures, from their cached image measures."""

from collections.abc import Iterator

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.tables import textures
from texsense.estimates.prior import prior_values
from texsense.features.cache import stack_stored
from texsense.features.measures import MEASURES
from texsense.features.tables import features

_HAS_MEASURES = (features.c.descriptor == MEASURES) & (features.c.digest == textures.c.digest)


def load_estimates(
    connection: sa.Connection, *, after_revision: int
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
    """Batches of texture ids, and their values in the order of PRIOR_ATTRIBUTES."""
    query = sa.select(textures.c.id, features.c.vector).join_from(textures, features, _HAS_MEASURES)
    query = query.where(textures.c.revision > after_revision).execution_options(yield_per=20_000)
    for rows in connection.execute(query).partitions():
        ids, vectors = zip(*rows, strict=True)
        # Rounded, since a matrix product's last bits vary with the batch, and twins must tie.
        yield np.array(ids), prior_values(stack_stored(vectors)).round(4)


def unmeasured_textures(connection: sa.Connection) -> list[int]:
    """There are none, until a new release changes the measures."""
    query = sa.select(textures.c.id).where(~sa.exists().where(_HAS_MEASURES))
    return list(connection.scalars(query.order_by(textures.c.id)))
