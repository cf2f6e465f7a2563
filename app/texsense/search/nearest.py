"""Exact Top-K: a scan in float32 finds the candidates, and float64 puts them in order."""

import numpy as np
from numpy.typing import NDArray

from texsense.search.scanning import doubt_about, scan
from texsense.search.space import Space

_ROWS_AT_ONCE = 32_768


def nearest(
    space: Space,
    columns: list[int],
    targets: NDArray[np.float64],
    weights: NDArray[np.float64],
    eligible: NDArray[np.bool_],
    count: int,
    offset: int = 0,
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Rows and distances of the `count` nearest eligible textures after `offset`. Ties go by id."""
    pulls = weights / space.spans[columns] ** 2
    if not pulls.any() or offset >= np.count_nonzero(eligible):
        rows = np.flatnonzero(eligible)[offset : offset + count]
        return rows, np.zeros(len(rows))
    shares = (pulls / pulls.max()).astype(np.float32)
    found, scores = scan(space, columns, targets, shares.dot, eligible, offset + count)
    if offset:  # those that surely come before the page needn't be put in order
        first = float(np.partition(scores, offset)[offset])
        later = scores >= max(0, first**0.5 - doubt_about(first, len(columns))) ** 2
        found, offset = found[later], offset - int(np.count_nonzero(~later))
    rows = np.sort(found).astype(np.int64)
    parts = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
    distances = np.concatenate([_distances(space, columns, targets, weights, p) for p in parts])
    order = distances.argsort(kind="stable")[offset : offset + count]
    return rows[order], distances[order]


def _distances(
    space: Space,
    columns: list[int],
    targets: NDArray[np.float64],
    weights: NDArray[np.float64],
    rows: NDArray[np.int64],
) -> NDArray[np.float64]:
    lows, spans = space.lows[columns], space.spans[columns]
    gaps = (targets - lows) / spans - (space.values_at(rows)[:, columns] - lows) / spans
    # Unlike sum(), this adds in one order whatever the array's shape, so twins always tie.
    squares: NDArray[np.float64] = (weights * gaps**2).cumsum(axis=1)[:, -1]
    return np.sqrt(squares)
