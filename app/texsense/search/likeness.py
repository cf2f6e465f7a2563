"""The library's vectors for one descriptor, and exact Top-K among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.revisions import changed_after
from texsense.catalog.tables import textures
from texsense.catalog.vectors import features_of_textures
from texsense.features.cache import Vector
from texsense.features.tables import features
from texsense.runtime.database import in_batches
from texsense.search.space import Space

# Blocks of this size stay in the processor's cache.
_NUMBERS_AT_ONCE = 2**16
_FLOAT32 = np.finfo(np.float32)


@dataclass(frozen=True)
class FeatureIndex:
    revision: int
    # How many vectors the cache held. A job adds to them without a new revision. It is
    # counted only while some texture lacks one.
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
    if earlier is None or earlier.revision > space.revision:
        earlier = FeatureIndex(-1, 0, space.ids[:0], space.ids[:0], np.zeros((0, 0), np.float32))
    is_whole = len(earlier.ids) == len(space.ids)
    if earlier.revision == space.revision and (
        is_whole or earlier.cached == _count_cached(connection, key)
    ):
        return earlier

    kept = np.isin(earlier.ids, space.ids)
    if kept.any():
        changed = sa.select(textures.c.id).where(changed_after(earlier.revision))
        kept &= ~np.isin(earlier.ids, np.fromiter(connection.scalars(changed), np.int64))
    lacking = space.ids[~np.isin(space.ids, earlier.ids[kept])].tolist()
    blocks = [
        block
        for batch in in_batches(lacking)
        for block in features_of_textures(connection, key, textures.c.id.in_(batch))
    ]
    ids = np.sort(np.concatenate([earlier.ids[kept], *(block_ids for block_ids, _ in blocks)]))
    vectors = _joined(earlier, kept, blocks, ids)
    cached = 0 if len(ids) == len(space.ids) else _count_cached(connection, key)
    return FeatureIndex(space.revision, cached, ids, space.rows_of(ids), vectors)


def _count_cached(connection: sa.Connection, key: str) -> int:
    counted = sa.select(sa.func.count()).where(features.c.descriptor == key)
    return connection.execute(counted).scalar_one()


def _joined(
    earlier: FeatureIndex,
    kept: NDArray[np.bool_],
    blocks: list[tuple[NDArray[np.int64], NDArray[np.float32]]],
    ids: NDArray[np.int64],
) -> NDArray[np.float32]:
    if np.array_equal(ids, earlier.ids) and all(
        np.array_equal(earlier.vectors[ids.searchsorted(own)], block) for own, block in blocks
    ):
        return earlier.vectors  # as after a rating, which leaves the image alone
    if kept.any():
        vectors = earlier.vectors.take(earlier.ids.searchsorted(ids), axis=0, mode="clip")
    else:
        vectors = np.empty((len(ids), blocks[0][1].shape[1] if blocks else 0), np.float32)
    while blocks:  # each is freed once it is copied
        block_ids, block = blocks.pop()
        vectors[ids.searchsorted(block_ids)] = block
    return vectors
