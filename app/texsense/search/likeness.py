"""The library's vectors for one descriptor, and exact Top-K among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.tables import textures
from texsense.features.cache import Vector, stack_stored
from texsense.features.tables import features
from texsense.runtime.database import in_batches
from texsense.search.space import Space

# Blocks of this size stay in the processor's cache.
_NUMBERS_AT_ONCE = 2**16
_FLOAT32 = np.finfo(np.float32)


@dataclass(frozen=True)
class FeatureIndex:
    revision: int
    # How many vectors the cache held. A job adds to them without a new revision.
    cached: int
    # The textures that have a vector, ascending, and their rows in any space of this revision.
    ids: NDArray[np.int64]
    rows: NDArray[np.int64]
    vectors: NDArray[np.float32]

    @cached_property
    def standardizing_pulls(self) -> NDArray[np.float64]:
        """Weights that make a distance the root mean square gap, in standard deviations."""
        means = self.vectors.mean(axis=0, dtype=np.float64)
        squares = sum(((self.vectors[part] - means) ** 2).sum(axis=0) for part in self._parts)
        variances = squares / len(self.vectors)
        varies = variances > (8 * _FLOAT32.eps * means) ** 2 + _FLOAT32.eps**2
        return 1 / np.where(varies, variances, np.inf) / len(means)

    def nearest(
        self, vector: Vector, eligible: NDArray[np.bool_], count: int, *, standardize: bool
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Places in this index, and distances. Ties go by id."""
        places = np.flatnonzero(eligible)
        if not len(places):
            return places, np.zeros(0)
        pulls = self.standardizing_pulls if standardize else np.ones(len(vector))
        if count < len(places):
            rough = self._rough_squares(vector, pulls.astype(np.float32))[places]
            # No term is negative, so float32 misjudges a sum by at most a small share of it.
            doubt = 2 * (len(vector) + 8) * _FLOAT32.eps
            last = np.partition(rough, count - 1)[count - 1]
            places = places[rough <= last * (1 + doubt) + _FLOAT32.eps**2]
        step, exact = max(1, _NUMBERS_AT_ONCE // len(vector)), vector.astype(np.float64)
        squares = [
            ((self.vectors[places[start : start + step]] - exact) ** 2 * pulls).sum(axis=1)
            for start in range(0, len(places), step)
        ]
        distances = np.sqrt(np.concatenate(squares))
        order = np.lexsort((places, distances))[:count]
        return places[order], distances[order]

    def _rough_squares(self, vector: Vector, pulls: NDArray[np.float32]) -> NDArray[np.float32]:
        squares = np.empty(len(self.vectors), np.float32)
        for part in self._parts:
            gaps = self.vectors[part] - vector
            squares[part] = np.square(gaps, out=gaps) @ pulls
        return squares

    @cached_property
    def _parts(self) -> list[slice]:
        step = max(1, _NUMBERS_AT_ONCE // self.vectors.shape[1])
        return [slice(start, start + step) for start in range(0, len(self.vectors), step)]


def load_index(
    connection: sa.Connection, key: str, space: Space, earlier: FeatureIndex | None
) -> FeatureIndex:
    """Reads only the vectors that `earlier` lacks, or that may have changed since."""
    is_current = earlier is not None and earlier.revision == space.revision
    if earlier and is_current and len(earlier.ids) == len(space.ids):
        return earlier
    counted = sa.select(sa.func.count()).where(features.c.descriptor == key)
    cached = connection.execute(counted).scalar_one()
    if earlier and is_current and earlier.cached == cached:
        return earlier

    kept_ids, blocks = np.zeros(0, np.int64), []
    if earlier and len(earlier.ids) and earlier.revision <= space.revision:
        changed = sa.select(textures.c.id).where(textures.c.revision > earlier.revision)
        kept = np.isin(earlier.ids, space.ids)
        kept &= ~np.isin(earlier.ids, np.fromiter(connection.scalars(changed), np.int64))
        kept_ids = earlier.ids[kept]
        blocks.append((kept_ids, earlier.vectors[kept]))
    own = (features.c.descriptor == key) & (features.c.digest == textures.c.digest)
    query = sa.select(textures.c.id, features.c.vector).join_from(textures, features, own)
    for batch in in_batches(space.ids[~np.isin(space.ids, kept_ids)].tolist()):
        if found := connection.execute(query.where(textures.c.id.in_(batch))).all():
            found_ids, stored = zip(*found, strict=True)
            blocks.append((np.array(found_ids), stack_stored(stored)))

    ids = np.sort(np.concatenate([kept_ids[:0], *(block_ids for block_ids, _ in blocks)]))
    vectors = np.empty((len(ids), blocks[0][1].shape[1] if blocks else 0), np.float32)
    while blocks:  # each is freed once it is copied
        block_ids, block = blocks.pop()
        vectors[np.searchsorted(ids, block_ids)] = block
    return FeatureIndex(space.revision, cached, ids, np.searchsorted(space.ids, ids), vectors)
