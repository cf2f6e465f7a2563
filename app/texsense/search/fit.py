"""Whether the best match is close and, if it isn't, which attribute stands in the way."""

from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from texsense.search.scanning import scan
from texsense.search.space import Space

# In points of the scale: how far a close match may miss in root mean square, and at worst.
_CLOSE_OVERALL, _CLOSE_AT_WORST = 1.5, 3.0
_ENOUGH_TIES = 10_000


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
    misses = shares * (space.values_at(np.array([best_row]))[0, columns] - targets) ** 2
    if misses.sum() <= _CLOSE_OVERALL**2 * shares.sum() and misses.max() <= _CLOSE_AT_WORST**2:
        return {"close": True, "costliest": None}
    pulls = shares / space.spans[columns] ** 2
    if not (pulls * misses).any():  # it misses only on attributes where all textures are alike
        return {"close": False, "costliest": space.keys[columns[misses.argmax()]]}
    released = _best_released(space, columns, targets, pulls, passes) if len(columns) > 1 else 0
    return {"close": False, "costliest": space.keys[columns[released]]}


def _best_released(
    space: Space,
    columns: list[int],
    targets: NDArray[np.float64],
    pulls: NDArray[np.float64],
    passes: NDArray[np.bool_],
) -> int:
    """The place in `columns` of the attribute without which some texture comes nearest."""
    all_but_one = pulls / pulls.max() * (1 - np.eye(len(columns)))
    rough = all_but_one.astype(np.float32)

    def measure(squares: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(_without_each(rough, squares).min(axis=0))

    # Releasing an attribute also lets in the textures that lack it.
    eligible = passes & space.has_values(columns, but=1)
    rows, scores = scan(space, columns, targets, measure, eligible, 1)
    if len(rows) > _ENOUGH_TIES:
        rows = rows[scores.argpartition(_ENOUGH_TIES)[:_ENOUGH_TIES]]
    squares = (space.values_at(rows)[:, columns] - targets).T ** 2
    return int(_without_each(all_but_one, squares).min(axis=1).argmin())


def _without_each(all_but_one: NDArray[Any], squares: NDArray[Any]) -> NDArray[Any]:
    """One row for each attribute's release. Infinite for a texture that lacks another one."""
    lacks = np.isnan(squares)
    if not lacks.any():
        return np.asarray(all_but_one @ squares)
    return np.where(lacks.sum(axis=0) > lacks, np.inf, all_but_one @ np.where(lacks, 0, squares))
