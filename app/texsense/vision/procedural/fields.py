"""Arithmetic on float32 fields that wrap around at the edges of the tile."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.floating[Any]]
Index = NDArray[np.int32]

TAU = 2 * math.pi


def fract(value: Field) -> Field:
    return value - np.floor(value)


def triangle(value: Field) -> Field:
    """The distance to the nearest whole number, scaled to 0..1."""
    return 2 * abs(value - np.rint(value))


def saturate(value: Field) -> Field:
    return value.clip(0, 1)


def smoothstep(low: float, high: float, value: Field) -> Field:
    t = saturate((value - low) / (high - low))
    return t * t * (3 - 2 * t)


def dome(offset: Field) -> Field:
    """A half circle over -1..1, and zero outside it."""
    return np.sqrt(saturate(1 - offset * offset))


def length(x: Field, y: Field) -> Field:
    return np.sqrt(x * x + y * y)


def mix(under: Field, over: Field, amount: Field | float) -> Field:
    return under + (over - under) * amount


def split(position: Field, count: int) -> tuple[Index, Field]:
    """Which of `count` equal parts of the tile a position lies in, and how far through it."""
    scaled = fract(position) * count
    whole = np.minimum(np.floor(scaled), count - 1)
    return whole.astype(np.int32), scaled - whole


def sample(table: Field, x: Field, y: Field) -> Field:
    """Bilinear look-up in a table that covers the tile."""
    rows, columns = table.shape
    column, right = split(x, columns)
    row, down = split(y, rows)
    flat = np.pad(table, (0, 1), mode="wrap").ravel()
    at = (row * (columns + 1) + column).astype(np.intp)
    above = mix(flat.take(at), flat[1:].take(at), right)
    below = mix(flat[columns + 1 :].take(at), flat[columns + 2 :].take(at), right)
    return mix(above, below, down)


def soften(field: Field) -> Field:
    """A blur of under a pixel, for edges that have no distance field to anti-alias with."""
    for axis in (-1, -2):
        field = 0.62 * field + 0.19 * (np.roll(field, 1, axis) + np.roll(field, -1, axis))
    return field
