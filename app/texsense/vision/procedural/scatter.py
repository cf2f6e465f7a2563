"""Many small shapes dropped on the tile at once, the highest winning each pixel."""

from collections.abc import Callable

import numpy as np

from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.fields import TAU, Field, Index

_HEIGHT_STEPS = 1 << 14
_NAME_BITS = 16

Shape = Callable[[Field, Field], Field]


def scatter(
    canvas: Canvas, side: int, radius: float, shape: Shape, *, jitter: float = 1, spin: float = 1
) -> tuple[Field, Index]:
    """The height (0..2) and the number of the top piece, for `side` squared pieces.

    `shape` gives heights from each piece's own coordinates, one piece a layer, and must be
    zero beyond a distance of 1, which is `radius` on the tile.
    """
    size, count = canvas.size, side * side
    grid = np.indices((side, side), np.float32).reshape(2, count, 1, 1)
    centres = (grid + jitter * canvas.randoms(2, count, 1, 1)) * (size / side) - 0.5
    angle = TAU * (canvas.uniform(0, 1) + spin * canvas.randoms(count, 1, 1))
    cos, sin = np.cos(angle) / (radius * size), np.sin(angle) / (radius * size)

    window = np.arange(int(2 * radius * size) + 1, dtype=np.float32)
    left, top = np.ceil(centres - radius * size)
    columns, rows = left + window, top + window[:, None]
    dx, dy = columns - centres[0], rows - centres[1]
    heights = shape(dx * cos + dy * sin, dy * cos - dx * sin)

    # Height above name in one integer, so that a single maximum settles both.
    packed = (heights * (_HEIGHT_STEPS - 1)).astype(np.int32) << _NAME_BITS
    packed |= np.arange(count, dtype=np.int32).reshape(-1, 1, 1)
    pixels = rows.astype(np.intp) % size * size + columns.astype(np.intp) % size
    best = np.zeros((size, size), np.int32)
    np.maximum.at(best.ravel(), pixels.ravel(), packed.ravel())
    return (best >> _NAME_BITS).astype(np.float32) / _HEIGHT_STEPS, best & (1 << _NAME_BITS) - 1
