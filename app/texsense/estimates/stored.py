"""Estimates for the catalog's textures, from their cached image measures."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.tables import textures
from texsense.estimates.prior import PRIOR_ATTRIBUTES, prior_values
from texsense.features.cache import stack_stored
from texsense.features.measures import IMPORT_FEATURES, MEASURES
from texsense.features.tables import features

_HAS_MEASURES = (features.c.descriptor == MEASURES) & (features.c.digest == textures.c.digest)


class Estimates(NamedTuple):
    texture_ids: NDArray[np.int64]
    attributes: Sequence[str]
    # One row a texture and one column an attribute.
    values: NDArray[np.float64]
    # Half the width of each value's 80% interval; NaN where no rating tells.
    margins: NDArray[np.float64]


def load_estimates(
    connection: sa.Connection, *, group: str, after_revision: int
) -> Iterator[Estimates]:
    """In batches, where a later one overrides an earlier."""
    query = sa.select(textures.c.id, features.c.vector).join_from(textures, features, _HAS_MEASURES)
    query = query.where(textures.c.revision > after_revision).execution_options(yield_per=20_000)
    for rows in connection.execute(query).partitions():
        ids, vectors = zip(*rows, strict=True)
        # Rounded, since a matrix product's last bits vary with the batch, and twins must tie.
        values = prior_values(stack_stored(vectors)).round(4)
        yield Estimates(np.array(ids), PRIOR_ATTRIBUTES, values, np.full(values.shape, np.nan))


def unmeasured_textures(connection: sa.Connection) -> list[int]:
    """There are none, until a new release changes the measures or the colours."""
    own = sa.exists().where(features.c.digest == textures.c.digest)
    lacking = (~own.where(features.c.descriptor == key) for key in IMPORT_FEATURES)
    query = sa.select(textures.c.id).where(sa.or_(*lacking))
    return list(connection.scalars(query.order_by(textures.c.id)))
