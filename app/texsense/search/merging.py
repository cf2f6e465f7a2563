"""Makes the next space out of the last one and the textures that changed."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from texsense.search.leaves import VACANT
from texsense.search.space import Rated, Space, unknown

_PER_TEXTURE = ("ids", "collection_ids", "label_codes", "colours", "rough", "margins")


def merged(earlier: Space, changed: Space, deleted_ids: NDArray[np.int64]) -> Space:
    if not len(changed.ids) and not len(deleted_ids):
        return earlier.as_of(changed)
    stays = np.ones(len(earlier.ids), np.bool_)
    stays[earlier.rows_of(np.append(changed.ids, deleted_ids))] = False
    staying = np.flatnonzero(stays)
    changed_rows = earlier.ids[staying].searchsorted(changed.ids) + np.arange(len(changed.ids))
    is_old = np.ones(len(staying) + len(changed.ids), np.bool_)
    is_old[changed_rows] = False
    new_rows = np.full(len(stays), VACANT, np.int32)
    new_rows[staying] = np.flatnonzero(is_old)
    old_rows = None
    if not np.array_equal(stays, is_old):
        old_rows = np.zeros(len(is_old), np.int64)
        old_rows[is_old] = staying

    def joined(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
        if old_rows is None and np.array_equal(old[..., changed_rows], new, equal_nan=True):
            return old
        if not (old.flags.writeable or new.flags.writeable):
            return unknown((len(old), len(is_old)))
        if not len(staying):
            return new
        whole = old.copy() if old_rows is None else old.take(old_rows, axis=-1)
        whole[..., changed_rows] = new
        return whole

    arrays: dict[str, Any] = {
        name: joined(getattr(earlier, name), getattr(changed, name)) for name in _PER_TEXTURE
    }
    rated = _joined_rated(
        earlier.rated._replace(rows=new_rows[earlier.rated.rows].astype(np.int64)),
        changed.rated._replace(rows=changed_rows[changed.rated.rows]),
    )
    leaves = earlier.leaves.after_change(new_rows, changed_rows)
    return replace(changed, **arrays, rated=rated, leaves=leaves)


def _joined_rated(old: Rated, new: Rated) -> Rated:
    kept = old.rows != VACANT
    places = old.rows[kept].searchsorted(new.rows)
    return Rated(
        np.insert(old.rows[kept], places, new.rows),
        np.insert(old.means[kept], places, new.means, axis=0),
        np.insert(old.raters[kept], places, new.raters, axis=0),
    )
