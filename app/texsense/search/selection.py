"""Which textures of a space take part in a search."""

import unicodedata

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.browse import get_collection_id
from texsense.search.query import Query, resolve_colours, resolve_ranges
from texsense.search.space import Space


def holds(by_attribute: NDArray[np.bool_], columns: list[int]) -> NDArray[np.bool_]:
    """For each texture: on every named attribute or, where none is named, on any."""
    return np.asarray(by_attribute[columns].all(0) if columns else by_attribute.any(0))


def passes_filters(connection: sa.Connection, space: Space, query: Query) -> NDArray[np.bool_]:
    passes = np.ones(len(space.ids), np.bool_)
    if query.collection:
        wanted = [get_collection_id(connection, name) for name in query.collection]
        passes &= np.isin(space.collection_ids, wanted)
    if query.label:
        labels = [unicodedata.normalize("NFC", label) for label in query.label]
        codes = [space.code_of_label.get(label, -1) for label in labels]
        passes &= np.isin(space.label_codes, codes)
    if query.id:
        passes &= np.isin(space.ids, query.id)
    if query.colour:
        matches = np.zeros(len(passes), np.bool_)
        for code in resolve_colours(query):
            for place in space.colours.T:
                matches |= place == code
        passes &= matches
    if query.min or query.max:
        for key, (low, high) in resolve_ranges(query, space.attributes).items():
            values = space.values[:, space.keys.index(key)]
            passes &= (values >= low) & (values <= high)
    if query.like is not None:
        passes &= space.ids != query.like
    return passes
