"""A space's rows in small groups of neighbours, so that a scan can pass over most of them.

These are the leaves of a k-d tree. The gap from a query to a leaf's bounding box is a lower bound
on each attribute apart, so it holds whichever attributes a query names and however it weighs them.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

MOST_IN_A_LEAF = 256
VACANT = -1
_SAMPLE = 32


@dataclass(frozen=True)
class Leaves:
    # By leaf and place. VACANT where there is no row, or its values have changed since.
    rows: NDArray[np.int32]
    # By attribute, leaf and place.
    values: NDArray[np.float32]
    # By attribute and leaf. NaN where no row has a value.
    lows: NDArray[np.float32]
    highs: NDArray[np.float32]
    # Rows that are in no leaf, which every scan reads.
    loose: NDArray[np.int32]

    def after_change(self, new_rows: NDArray[np.int32], changed: NDArray[np.int64]) -> Self:
        """`new_rows` tells where each row went. The `changed` ones went nowhere, and come loose."""
        moved = np.append(new_rows, np.int32(VACANT))  # so that a vacant place stays so
        loose = moved[self.loose]
        loose = np.concatenate([loose[loose != VACANT], changed], dtype=np.int32)
        return replace(self, rows=moved.take(self.rows), loose=loose)


def pack(values: NDArray[np.float32]) -> Leaves:
    """`values` has one row an attribute. A texture with no value at all is left out."""
    present = np.flatnonzero(~np.isnan(np.fmax.reduce(values, axis=0, initial=np.nan)))
    depth = (max(0, len(present) - 1) // MOST_IN_A_LEAF).bit_length()
    rows = np.full(-(-len(present) // 2**depth) * 2**depth, VACANT, np.int32)
    rows[: len(present)] = present
    nodes = rows[None]
    for _ in range(depth):
        nodes = _halved(nodes, values)
    packed = values.take(nodes, axis=1)
    packed[:, nodes == VACANT] = np.nan
    lows, highs = (end.reduce(packed, axis=2, initial=np.nan) for end in (np.fmin, np.fmax))
    return Leaves(nodes, packed, lows, highs, np.zeros(0, np.int32))


def _halved(nodes: NDArray[np.int32], values: NDArray[np.float32]) -> NDArray[np.int32]:
    """Each node is split at the median of the attribute that varies most in it."""
    size = nodes.shape[1]
    sample = np.nan_to_num(values.take(nodes[:, :: 1 + size // _SAMPLE], axis=1))
    widest = sample.var(axis=2).argmax(axis=0)
    keys = values.take(widest[:, None] * values.shape[1] + nodes)
    order = np.fmax(keys, 0, out=keys).argpartition(size // 2, axis=1)
    return np.take_along_axis(nodes, order, axis=1).reshape(-1, size // 2)
