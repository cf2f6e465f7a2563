"""Which textures of a space take part in a search."""

import math
import unicodedata
from functools import reduce

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.browse import get_collection_id
from texsense.search.query import Query, resolve_colours, resolve_ranges
from texsense.search.space import Space

# Up to this many comparisons with every texture are quicker than one look-up for each.
_FEW = 32


def passes_filters(connection: sa.Connection, space: Space, query: Query) -> NDArray[np.bool_]:
    passes = np.ones(len(space.ids), np.bool_)
    if query.collection:
        wanted = {
            space.id_of_collection.get(name) or get_collection_id(connection, name)
            for name in query.collection
        }
        passes &= _is_among(space.collection_ids, wanted)
    if query.label:
        labels = [unicodedata.normalize("NFC", label) for label in query.label]
        codes = {space.code_of_label.get(label, -1) for label in labels}
        passes &= _is_among(space.label_codes, codes)
    if query.id:
        listed = np.zeros(len(passes), np.bool_)
        listed[space.rows_of(query.id)] = True
        passes &= listed
    if query.colour:
        passes &= _is_among(space.colours, set(resolve_colours(query))).any(axis=0)
    if query.min or query.max:
        for key, ends in resolve_ranges(query, space.attributes).items():
            for holds, end in zip((np.greater_equal, np.less_equal), ends, strict=True):
                if math.isfinite(end):
                    passes &= space.compare(space.keys.index(key), holds, end)
    if query.like is not None:
        passes[space.rows_of([query.like])] = False
    return passes


def _is_among(codes: NDArray[np.integer], wanted: set[int]) -> NDArray[np.bool_]:
    if len(wanted) > _FEW:
        return np.isin(codes, list(wanted))
    matches: list[NDArray[np.bool_]] = [codes == code for code in wanted]
    return reduce(np.logical_or, matches)
