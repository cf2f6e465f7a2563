"""What each slider shows: how the library spreads along it, and examples on the way."""

from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from texsense.catalog.links import thumbnail_url
from texsense.ratings.attributes import HIGHEST, LOWEST
from texsense.search.hits import textures_at
from texsense.search.searcher import Selection

BINS = 16
EXAMPLES = 5
_INNER_EDGES = np.linspace(LOWEST, HIGHEST, BINS + 1, dtype=np.float32)[1:-1]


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
        rows = np.flatnonzero(passes & space.has_values([column]))
        values = space.rough[column].take(rows)
        below = [np.count_nonzero(values < edge) for edge in _INNER_EDGES]
        counts = np.diff([0, *below, len(values)])
        chosen = rows[_evenly_spaced(values)]
        textures = textures_at(connection, space, chosen)
        examples: list[Example] = [
            {"id": t.id, "name": t.name, "value": value, "thumbnail_url": thumbnail_url(t)}
            for t, value in zip(textures, space.values_at(chosen)[:, column].tolist(), strict=True)
        ]
        scales[key] = {"histogram": counts.tolist(), "examples": examples}
    return {"attributes": scales}


def _evenly_spaced(values: NDArray[np.float32]) -> list[int]:
    """The places of the values nearest to even steps from the lowest to the highest."""
    if not len(values):
        return []
    steps = np.linspace(values.min(), values.max(), EXAMPLES)
    return list(dict.fromkeys(int(np.abs(values - step).argmin()) for step in steps))
