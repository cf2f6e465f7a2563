"""A window onto the plane of a library's two main perceptual axes."""

import math
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from texsense.catalog.links import thumbnail_url
from texsense.errors import BadInput
from texsense.search.hits import textures_at
from texsense.search.searcher import Selection

DEFAULT_LIMIT = 400
MAX_LIMIT = 5000
# A library fills only part of its window, so the grid may have more cells than the limit.
_FINEST_GRID = 4


class Window(NamedTuple):
    x0: float = 0.0
    y0: float = 0.0
    x1: float = 1.0
    y1: float = 1.0


class Axis(TypedDict):
    explained: float
    loadings: dict[str, float]


class Place(TypedDict):
    id: int
    name: str
    x: float
    y: float
    thumbnail_url: str


class Map(TypedDict):
    total: int
    axes: list[Axis]
    items: list[Place]


def describe_map(selection: Selection, window: Window, limit: int) -> Map:
    connection, space, passes = selection
    if not 1 <= limit <= MAX_LIMIT:
        raise BadInput(
            f"A map shows from 1 to {MAX_LIMIT} textures.", field="limit", mend="Correct it."
        )
    if not (window.x0 < window.x1 and window.y0 < window.y1):
        field = "y1" if window.x0 < window.x1 else "x1"
        raise BadInput("The window is empty.", field=field, mend="Keep x0 < x1 and y0 < y1.")
    places, loadings, explained = space.projection
    inside = passes & space.has_any_value(space.common_columns)
    corner, far = np.reshape(window, (2, 2, 1))
    rows = np.flatnonzero(inside & ((places >= corner) & (places <= far)).all(axis=0))
    total = len(rows)
    if total > limit:
        rows = rows[spread((places[:, rows] - corner) / (far - corner), space.ids[rows], limit)]
    axes: list[Axis] = [
        {"explained": share, "loadings": dict(zip(space.common_keys, weights, strict=True))}
        for share, weights in zip(explained.tolist(), loadings.tolist(), strict=True)
    ]
    textures = textures_at(connection, space, rows)
    items: list[Place] = [
        {"id": t.id, "name": t.name, "x": x, "y": y, "thumbnail_url": thumbnail_url(t)}
        for t, (x, y) in zip(textures, places[:, rows].T.tolist(), strict=True)
    ]
    return {"total": total, "axes": axes, "items": items}


def spread(places: NDArray[np.float64], ids: NDArray[np.int64], limit: int) -> NDArray[np.int64]:
    """One place from each cell of the finest grid over the unit square that keeps to `limit`."""
    # A fixed shuffle, so that no folder is favoured and a texture tends to stay through a zoom.
    ranks = (ids * 2654435761 % 2**31) << 32 | np.arange(len(ids))
    side = _FINEST_GRID * math.isqrt(limit)
    chosen = finest = _one_a_cell(places, ranks, side)
    while len(chosen) > limit:
        side = side * 19 // 20
        chosen = _one_a_cell(places[:, finest], ranks[finest], side)
    return np.sort(chosen)


def _one_a_cell(
    places: NDArray[np.float64], ranks: NDArray[np.int64], side: int
) -> NDArray[np.int64]:
    x, y = np.minimum((places * side).astype(np.int64), side - 1)
    empty = np.iinfo(np.int64).max
    first = np.full(side * side, empty)
    np.minimum.at(first, y * side + x, ranks)
    return np.asarray(first[first != empty] % 2**32)
