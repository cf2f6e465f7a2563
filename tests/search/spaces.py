import numpy as np

from texsense.ratings.attributes import new_attribute
from texsense.search.space import Space


def space_of(values):
    """Attributes are called a0, a1 and so on, and a texture's id is its row."""
    attributes = [new_attribute(f"a{n}") for n in range(values.shape[1])]
    ids = np.arange(len(values))
    return Space(0, attributes, ids, ids, ids, values, np.zeros(values.shape, np.int32), {})
