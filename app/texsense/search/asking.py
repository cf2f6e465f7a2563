"""Merges a query's ways to set values: an example, starting values, then words, then numbers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from texsense.errors import BadInput, NotFound
from texsense.search.query import Query, resolve_start, resolve_values, resolve_weights
from texsense.search.space import Space
from texsense.search.words import Reading, read_words, values_for


class Asked(NamedTuple):
    # Both in the attributes' own order.
    targets: dict[str, float]
    weights: dict[str, float]
    colours: list[str]
    unknown_words: list[str]


def what_is_asked(space: Space, query: Query, example: Mapping[str, float] | None) -> Asked:
    """`example` holds the values of an image from outside the library, in place of `like`."""
    explicit = resolve_values(query, space.attributes)
    if query.like is not None:
        example = _values_of(space, query.like)
    # An attribute that few textures have would shut all the others out.
    common = example and {k: example[k] for k in space.common_keys if k in example}
    start = {**(common or example or {}), **resolve_start(query, space.attributes)}
    reading = read_words(query.words, space.attributes) if query.words else Reading()
    wishes = [wish for wish in reading.wishes if wish.key not in explicit]
    values = values_for(wishes, start) | explicit
    targets = {key: values[key] for key in space.keys if key in values}
    weights = resolve_weights(query, space.attributes)
    return Asked(
        targets,
        {key: weights.get(key, 1.0) for key in targets},
        list(dict.fromkeys(query.colour or reading.colours)),
        list(dict.fromkeys(reading.unknown)),
    )


def _values_of(space: Space, texture_id: int) -> dict[str, float]:
    rows = space.rows_of([texture_id])
    if not len(rows):
        raise NotFound(f"There is no texture {texture_id}.", field="like", mend="Check the id.")
    values = zip(space.keys, space.values_at(rows)[0].tolist(), strict=True)
    if present := {key: value for key, value in values if not np.isnan(value)}:
        return present
    raise BadInput(
        f"Texture {texture_id} has no values in this group and source.",
        field="like",
        mend="Search with source=any and no study, or choose a texture that was rated.",
    )
