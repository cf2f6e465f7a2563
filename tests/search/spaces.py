import numpy as np

from texsense.ratings.attributes import new_attribute
from texsense.search.leaves import pack
from texsense.search.space import Rated, Space, unknown


def space_of(values, ids=None, *, rated=None):
    """Attributes are called a0, a1 and so on. By default ids are rows, and all values are means."""
    attributes = [new_attribute(f"a{n}") for n in range(values.shape[1])]
    ids = np.arange(len(values)) if ids is None else ids
    raters = (~np.isnan(values) & (True if rated is None else rated)).astype(np.int32)
    rows = np.flatnonzero(raters.any(axis=1))
    rough, codes = values.T.astype(np.float32, order="C"), ids.astype(np.int32)
    listing = ids, codes, codes, np.zeros((3, len(ids)), np.int8)
    means = Rated(rows, values[rows], raters[rows])
    return Space(
        0, attributes, [], {}, {}, *listing, rough, unknown(rough.shape), means, pack(rough)
    )
