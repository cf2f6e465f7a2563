"""Whether the best match is close and, if it isn't, which attribute stands in the way."""

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from texsense.search.space import Space

# In points of the scale: how far a close match may miss in root mean square, and at worst.
_CLOSE_OVERALL, _CLOSE_AT_WORST = 1.5, 3.0
_ROWS_AT_ONCE = 32_768


class Fit(TypedDict):
    close: bool
    costliest: str | None


def judge_fit(
    space: Space,
    columns: list[int],
    targets: NDArray[np.float64],
    weights: NDArray[np.float64],
    passes: NDArray[np.bool_],
    best_row: int,
) -> Fit:
    shares = weights / (weights.max() or 1)
    misses = shares * (space.values[best_row, columns] - targets) ** 2
    if misses.sum() <= _CLOSE_OVERALL**2 * shares.sum() and misses.max() <= _CLOSE_AT_WORST**2:
        return {"close": True, "costliest": None}
    pulls = shares / space.spans[columns] ** 2
    if not (pulls * misses).any():  # it misses only on attributes where all textures are alike
        return {"close": False, "costliest": space.keys[columns[misses.argmax()]]}
    rows = _best_without_each(space, columns, targets, pulls, passes)
    costs = pulls * (space.values[rows][:, columns] - targets) ** 2
    np.fill_diagonal(costs, 0)
    return {"close": False, "costliest": space.keys[columns[costs.sum(axis=1).argmin()]]}


def _best_without_each(
    space: Space,
    columns: list[int],
    targets: NDArray[np.float64],
    pulls: NDArray[np.float64],
    passes: NDArray[np.bool_],
) -> NDArray[np.int64]:
    """For each attribute, the nearest row once it is released, all in one pass."""
    each = np.arange(len(columns))
    best_rows, best_squares = np.zeros(len(each), np.int64), np.full(len(each), np.inf)
    if len(each) == 1:
        return best_rows
    all_but_one = (pulls * (1 - np.eye(len(each)))).astype(np.float32)
    wanted = targets.astype(np.float32)[:, None]
    for start in range(0, len(passes), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        gaps = space.by_attribute[columns, part]
        gaps -= wanted
        squares = all_but_one @ np.square(gaps, out=gaps)
        has_value = space.has_value[columns, part]
        if not (has_value.all() and passes[part].all()):
            # Releasing an attribute also lets in the textures that lack it.
            has_the_others = has_value.sum(axis=0, dtype=np.uint8) - has_value == len(each) - 1
            squares = np.where(has_the_others & passes[part], squares, np.inf)
        rows = squares.argmin(axis=1)
        better = squares[each, rows] < best_squares
        best_rows[better], best_squares[better] = rows[better] + start, squares[each, rows][better]
    return best_rows
