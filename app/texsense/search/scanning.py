"""Finds, in float32, the rows that may be the nearest by some measure."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from texsense.ratings.attributes import HIGHEST
from texsense.search.leaves import VACANT
from texsense.search.space import Space

# From squared gaps, one row a named attribute, to scores. A larger gap never scores lower, and
# no attribute weighs more than 1.
Measure = Callable[[NDArray[np.float32]], NDArray[np.float32]]

_EPSILON = float(np.finfo(np.float32).eps)
_FIRST_LEAVES, _MOST_LEAVES = 16, 512
# Reading this many rows one by one is as quick as choosing leaves.
_FEW_ROWS = 4096


class Scored(NamedTuple):
    rows: NDArray[np.int32]
    scores: NDArray[np.float32]


def scan(
    space: Space,
    columns: list[int],
    targets: NDArray[np.float64],
    measure: Measure,
    eligible: NDArray[np.bool_],
    count: int,
) -> Scored:
    """Eligible rows, in no order, that surely hold the `count` with the lowest exact scores."""
    wanted, named = targets.astype(np.float32)[:, None], np.array(columns)[:, None]

    def scores_of(values: NDArray[np.float32]) -> NDArray[np.float32]:
        values -= wanted
        return measure(np.square(values, out=values))

    if np.count_nonzero(eligible) <= max(_FEW_ROWS, count):
        rows = np.flatnonzero(eligible).astype(np.int32)
        return _lowest(Scored(rows, scores_of(space.rough[named, rows])), count, len(columns))[0]
    leaves = space.leaves
    loose = leaves.loose[eligible[leaves.loose]]
    found, limit = Scored(loose, scores_of(space.rough[named, loose])), np.inf
    corners = np.minimum(np.maximum(wanted, leaves.lows[columns]), leaves.highs[columns])
    bounds = scores_of(corners)
    order = bounds.argsort()
    bounds = bounds[order]
    start, step = 0, _FIRST_LEAVES
    while True:
        chosen = order[start : start + step][bounds[start : start + step] <= limit]
        scores = scores_of(leaves.values[named, chosen].reshape(len(columns), -1))
        near = (scores <= limit).nonzero()[0]
        leaf, place = np.divmod(near, leaves.rows.shape[1])
        rows = leaves.rows[chosen[leaf], place]
        counts = eligible[rows] & (rows != VACANT)
        pairs = zip(found, (rows[counts], scores[near[counts]]), strict=True)
        found = Scored._make(map(np.concatenate, pairs))
        found, limit = _lowest(found, count, len(columns))
        start, step = start + step, min(3 * step, _MOST_LEAVES)
        if start >= len(order) or not bounds[start] <= limit:
            return found


def doubt_about(score: float, attributes: int) -> float:
    """Twice the most that float32 can misjudge the root of a score by, with room to spare."""
    return 2 * _EPSILON * float(2 * HIGHEST * attributes**0.5 + (attributes + 8) * score**0.5)


def _lowest(found: Scored, count: int, attributes: int) -> tuple[Scored, float]:
    """Those that may be among the lowest `count`, and the score above which none can be."""
    if len(found.rows) < count:
        return found, np.inf
    last = float(np.partition(found.scores, count - 1)[count - 1])
    limit = (last**0.5 + doubt_about(last, attributes)) ** 2
    kept = found.scores <= limit
    return Scored(found.rows[kept], found.scores[kept]), limit
