"""What a search tells about each texture that it found."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.browse import Texture, get_textures
from texsense.ratings.attributes import HIGHEST, LOWEST
from texsense.search.space import Space
from texsense.vision.colour import COLOUR_NAMES


@dataclass(frozen=True)
class Hit:
    texture: Texture
    distance: float
    estimated: bool
    values: dict[str, float]
    normalized: dict[str, float]
    raters: dict[str, int]
    intervals: dict[str, list[float]]
    colours: list[str]


def textures_at(connection: sa.Connection, space: Space, rows: NDArray[np.int64]) -> list[Texture]:
    ids = space.ids[rows].tolist()
    found = get_textures(connection, ids)
    return [found[texture_id] for texture_id in ids]


def hits_at(
    connection: sa.Connection,
    space: Space,
    rows: NDArray[np.int64],
    distances: NDArray[np.float64],
    rated: NDArray[np.bool_],
) -> list[Hit]:
    def by_key(table: NDArray[Any], present: list[list[bool]]) -> list[dict[str, Any]]:
        return [
            dict(compress(zip(space.keys, row, strict=True), has))
            for row, has in zip(table.tolist(), present, strict=True)
        ]

    values, margins = space.values[rows], space.margins[rows]
    intervals: list[dict[str, Any]] = [{} for _ in rows]
    if (has_margin := ~np.isnan(margins + values)).any():
        ends = np.stack([values - margins, values + margins], axis=-1)
        intervals = by_key(ends.round(4).clip(LOWEST, HIGHEST), has_margin.tolist())
    has_value = space.has_value[:, rows].T.tolist()
    return list(
        map(
            Hit,
            textures_at(connection, space, rows),
            distances.tolist(),
            (~rated[rows]).tolist(),
            by_key(values, has_value),
            by_key(space.normalized(rows), has_value),
            by_key(space.raters[rows], has_value),
            intervals,
            [[COLOUR_NAMES[c] for c in codes if c >= 0] for codes in space.colours[rows].tolist()],
        )
    )
