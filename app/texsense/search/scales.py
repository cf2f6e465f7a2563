"""What each slider shows: how the library spreads along it, and examples on the way."""

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from texsense.catalog.links import thumbnail_url
from texsense.ratings.attributes import HIGHEST, LOWEST
from texsense.search.hits import textures_at
from texsense.search.searcher import Selection

BINS = 16
EXAMPLES = 5


class Example(TypedDict):
    id: int
    name: str
    value: float
    thumbnail_url: str


class Scale(TypedDict):
    histogram: list[int]
    examples: list[Example]


class Scales(TypedDict):
    attributes: dict[str, Scale]


def describe_scales(selection: Selection) -> Scales:
    connection, space, passes = selection
    scales: dict[str, Scale] = {}
    for column, key in enumerate(space.keys):
        rows = np.flatnonzero(passes & space.has_value[column])
        values = space.values[:, column][rows]
        counts, _ = np.histogram(values.clip(LOWEST, HIGHEST), BINS, (LOWEST, HIGHEST))
        chosen = _evenly_spaced(values)
        textures = textures_at(connection, space, rows[chosen])
        examples: list[Example] = [
            {"id": t.id, "name": t.name, "value": value, "thumbnail_url": thumbnail_url(t)}
            for t, value in zip(textures, values[chosen].tolist(), strict=True)
        ]
        scales[key] = {"histogram": counts.tolist(), "examples": examples}
    return {"attributes": scales}


def _evenly_spaced(values: NDArray[np.float64]) -> list[int]:
    """The places of the values nearest to even steps from the lowest to the highest."""
    if not len(values):
        return []
    steps = np.linspace(values.min(), values.max(), EXAMPLES)
    return list(dict.fromkeys(int(np.abs(values - step).argmin()) for step in steps))
