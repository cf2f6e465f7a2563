"""Chooses test stimuli that differ, and from the other textures examples and practice."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.browse import Texture, get_collection_id, require_textures
from texsense.catalog.tables import textures
from texsense.errors import BadInput
from texsense.ratings.groups import ALL
from texsense.runtime.database import current_revision
from texsense.search.loading import View, load_space
from texsense.search.space import Space
from texsense.studies.design import DEFAULT_STIMULI, Design

# A small collection keeps at most this share of its textures back for examples and practice.
_KEPT_BACK = 0.2


@dataclass(frozen=True)
class Selection:
    tests: list[Texture]
    practice: list[Texture]
    examples: dict[str, list[Texture]]

    @property
    def everything(self) -> list[Texture]:
        return [*self.tests, *self.practice, *chain(*self.examples.values())]


class Pool:
    """One texture for each image of a collection, with its rated or estimated values."""

    def __init__(self, connection: sa.Connection, collection: str | None) -> None:
        query = sa.select(textures.c.digest, sa.func.min(textures.c.id)).group_by(textures.c.digest)
        if collection is not None:
            query = query.filter_by(collection_id=get_collection_id(connection, collection))
        self._id_of: dict[str, int] = dict(connection.execute(query).all())
        view = View(ALL, None, with_estimates=True)
        self.space: Space = load_space(connection, view, current_revision(connection), None)

    def without(self, digests: Collection[str]) -> list[int]:
        return sorted(self._id_of[digest] for digest in self._id_of.keys() - digests)

    def values(self, ids: Sequence[int]) -> NDArray[np.float64]:
        """One column an attribute, with NaN where nothing is known."""
        return self.space.values_at(np.searchsorted(self.space.ids, ids))

    def low_to_high(self, ids: Sequence[int], attribute: str, count: int) -> dict[int, float]:
        """Values by id, as evenly spaced as these textures allow."""
        values = self.values(ids)[:, self.space.keys.index(attribute)]
        known = np.flatnonzero(~np.isnan(values))
        if not len(known):
            return {}
        left, rows = values.copy(), []
        for level in np.linspace(values[known].min(), values[known].max(), min(count, len(known))):
            rows.append(int(np.nanargmin(abs(left - level))))
            left[rows[-1]] = np.nan
        return {ids[row]: float(values[row]) for row in sorted(rows, key=values.__getitem__)}

    def diverse(self, ids: Sequence[int], count: int, seed: int) -> list[int]:
        """Each pick is the texture farthest from all earlier ones, over every attribute."""
        if not count:
            return []
        values = np.ma.masked_invalid(self.values(ids))
        points = ((values - values.mean(0)) / values.std(0)).filled(0)
        gaps = np.full(len(ids), np.inf)
        picks = [random.Random(seed).randrange(len(ids))]
        while len(picks) < count:
            gaps = np.minimum(gaps, np.square(points - points[picks[-1]]).sum(1))
            gaps[picks[-1]] = -1
            picks.append(int(gaps.argmax()))
        return [ids[row] for row in picks]


def select(
    connection: sa.Connection, design: Design, *, tests: Sequence[int] | None = None
) -> Selection:
    """`tests` are an earlier selection, which stays unless one of them became an example."""
    pool = Pool(connection, design.collection)
    chosen = {
        key: in_order(connection, ids)
        for key, ids in design.examples.items()
        if key in design.attributes
    }
    shown = {texture.digest for examples in chosen.values() for texture in examples}
    given = in_order(connection, design.texture_ids or tests or [])
    clashing = [texture for texture in given if texture.digest in shown]
    if clashing and design.texture_ids:
        raise BadInput(
            f"{clashing[0].name} can't be both an example and a test stimulus.",
            field="examples",
            mend="Choose another example.",
        )
    if clashing or not given:
        ids = pool.without(shown)
        given = in_order(connection, pool.diverse(ids, _count(design, ids), design.seed))
    by_digest = {texture.digest: texture for texture in reversed(given)}
    rest = pool.without(by_digest.keys())
    examples = {
        key: chosen[key]
        if key in chosen
        else in_order(connection, list(pool.low_to_high(rest, key, design.examples_per_attribute)))
        for key in design.attributes
    }
    shown = {texture.digest for each in examples.values() for texture in each}
    unseen = pool.without(by_digest.keys() | shown)
    spare = unseen if len(unseen) >= design.practice_trials else rest
    practice = pool.diverse(spare, min(design.practice_trials, len(spare)), design.seed)
    by_id = sorted(by_digest.values(), key=lambda texture: texture.id)
    return Selection(by_id, in_order(connection, practice), examples)


def in_order(connection: sa.Connection, ids: Sequence[int]) -> list[Texture]:
    found = {texture.id: texture for texture in require_textures(connection, ids)}
    return [found[texture_id] for texture_id in ids]


def _count(design: Design, ids: Sequence[int]) -> int:
    if len(ids) < (design.stimuli or 1):
        raise BadInput(
            f"There are only {len(ids)} different images to choose from.",
            field="stimuli",
            mend="Import more textures, or ask for fewer stimuli.",
        )
    if design.stimuli:
        return design.stimuli
    wanted = design.practice_trials + design.examples_per_attribute * len(design.attributes)
    count = min(DEFAULT_STIMULI, len(ids) - min(wanted, int(_KEPT_BACK * len(ids))))
    return count - count % design.set_size or count


def deal_sets(count: int, set_size: int, seed: int) -> list[int]:
    """A set for each of `count` things, at random. Sets differ in size by one at most."""
    sets = -(-count // set_size)
    dealt = [index % sets for index in range(count)]
    random.Random(seed).shuffle(dealt)
    return dealt
