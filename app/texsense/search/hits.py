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
    columns: list[int],
) -> list[Hit]:
    """`columns` are the attributes asked for."""

    def by_key(table: NDArray[Any], present: list[list[bool]]) -> list[dict[str, Any]]:
        return [
            dict(compress(zip(space.keys, row, strict=True), has))
            for row, has in zip(table.tolist(), present, strict=True)
        ]

    values, raters = space.values_at(rows), space.raters_at(rows)
    margins = np.where(raters > 0, np.nan, space.margins[:, rows].T)
    rated = raters[:, columns].all(axis=1) if columns else raters.any(axis=1)
    intervals: list[dict[str, Any]] = [{} for _ in rows]
    if (has_margin := ~np.isnan(margins + values)).any():
        ends = np.stack([values - margins, values + margins], axis=-1)
        intervals = by_key(ends.round(4).clip(LOWEST, HIGHEST), has_margin.tolist())
    has_value = (~np.isnan(values)).tolist()
    colours = space.colours[:, rows].T.tolist()
    return list(
        map(
            Hit,
            textures_at(connection, space, rows),
            distances.tolist(),
            np.asarray(~rated).tolist(),
            by_key(values, has_value),
            by_key((values - space.lows) / space.spans, has_value),
            by_key(raters, has_value),
            intervals,
            [[COLOUR_NAMES[c] for c in codes if c >= 0] for codes in colours],
            strict=True,
        )
    )
