"""Ways to pave the tile with pieces: courses, herringbone, hexagons, scales and Voronoi cells."""

from itertools import product
from typing import NamedTuple

import numpy as np

from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.fields import Field, Index, length, mix, split


class Paving(NamedTuple):
    """For each pixel: its piece, its distance inside the edge, and its offset from the centre."""

    pieces: int
    width: float
    piece: Index
    edge: Field
    along: Field
    across: Field

    def lottery(self, canvas: Canvas) -> Field:
        """One random value in 0..1 for each piece."""
        return canvas.randoms(self.pieces).take(self.piece)


def _rectangles(
    count: int, piece: Index, along: Field, across: Field, long: float, width: float
) -> Paving:
    edge = np.minimum(long / 2 - abs(along), width / 2 - abs(across))
    return Paving(count, width, piece, edge, along, across)


def courses(x: Field, y: Field, columns: int, shifts: Field) -> Paving:
    """One row of pieces for each shift, which is in lengths of a piece."""
    rows = len(shifts)
    row, down = split(y, rows)
    column, right = split(x + shifts.take(row) / columns, columns)
    along, across = (right - 0.5) / columns, (down - 0.5) / rows
    return _rectangles(rows * columns, row * columns + column, along, across, 1 / columns, 1 / rows)


def running_bond(x: Field, y: Field, columns: int, row_pairs: int) -> Paving:
    return courses(x, y, columns, np.tile(np.array([0, 0.5], np.float32), row_pairs))


def herringbone(x: Field, y: Field, aspect: int, repeats: int) -> Paving:
    side = 2 * aspect * repeats
    j, i = np.indices((side, side), np.int32)
    step = (i - j) % (2 * aspect)
    upright = step >= aspect
    step = np.where(upright, 2 * aspect - 1 - step, step)
    first = np.where(upright, (j - step) % side * side + i, j * side + (i - step) % side)

    column, right = split(x, side)
    row, down = split(y, side)
    at = row * side + column
    turned = upright.astype(np.float32).take(at)
    along = (mix(right, down, turned) + step.astype(np.float32).take(at) - aspect / 2) / side
    across = (mix(down, right, turned) - 0.5) / side
    return _rectangles(side * side, first.take(at), along, across, aspect / side, 1 / side)


def _staggered(x: Field, y: Field, columns: int, rows: int) -> list[tuple[Index, Field, Field]]:
    """Two grids, half a step apart: the piece, and the offsets from its centre in steps."""
    grids = []
    for half in (0, 1):
        column, right = split(x + half / 2 / columns, columns)
        row, down = split(y + half / 2 / rows, rows)
        grids.append(((row + half * rows) * columns + column, right - 0.5, down - 0.5))
    return grids


def hexagons(x: Field, y: Field, columns: int) -> Paving:
    rows = round(columns / 3**0.5)
    (a, ax, ay), (b, bx, by) = _staggered(x, y, columns, rows)
    nearer = ax * ax + 3 * ay * ay < bx * bx + 3 * by * by
    dx, dy = np.where(nearer, ax, bx), np.where(nearer, ay, by)
    edge = (0.5 - np.maximum(abs(dx), abs(dx) / 2 + 1.5 * abs(dy))) / columns
    piece = np.where(nearer, a, b)
    return Paving(2 * rows * columns, 1 / columns, piece, edge, dx / columns, dy / rows)


def fish_scales(x: Field, y: Field, columns: int) -> Paving:
    (a, ax, ay), (b, bx, by) = _staggered(x, y, columns, columns)
    in_a, in_b = 0.5 - length(ax, ay), 0.5 - length(bx, by)
    on_top = np.where(ay > 0, in_a > 0, in_b <= 0)
    dx, dy = np.where(on_top, ax, bx), np.where(on_top, ay, by)
    own, other = np.where(on_top, in_a, in_b), np.where(on_top, in_b, in_a)
    edge = np.where(dy > 0, own, -other) / columns
    piece = np.where(on_top, a, b)
    return Paving(2 * columns**2, 1 / columns, piece, edge, dx / columns, dy / columns)


class Cells(NamedTuple):
    """Distances are in cell widths. `rounded` is `wall` with the corners worn off."""

    cell: Index
    shade: Field
    centre: Field
    wall: Field
    rounded: Field


def voronoi(
    canvas: Canvas, x: Field, y: Field, columns: int, rows: int, jitter: float = 0.9
) -> Cells:
    sites = 0.5 + jitter * (canvas.randoms(2, rows, columns) - 0.5)
    site_x, site_y = np.pad(sites, ((0, 0), (1, 1), (1, 1)), mode="wrap").reshape(2, -1)
    names = np.pad(np.arange(rows * columns, dtype=np.int32).reshape(rows, -1), 1, mode="wrap")
    column, right = split(x, columns)
    row, down = split(y, rows)
    at = (row * (columns + 2) + column).astype(np.intp)
    offsets = [j * (columns + 2) + i for j, i in product(range(3), repeat=2)]

    first, second, third = np.full((3, *at.shape), 9, np.float32)
    for neighbour, offset in enumerate(offsets):
        dx = (site_x[offset:] + (neighbour % 3 - 1)).take(at) - right
        dy = (site_y[offset:] + (neighbour // 3 - 1)).take(at) - down
        squared = dx * dx + dy * dy
        # The lowest bits carry the neighbour through the minimum, which spares an argmin.
        bits = squared.view(np.int32)
        bits &= -16
        bits |= neighbour
        np.minimum(third, np.maximum(second, squared), out=third)
        np.minimum(second, np.maximum(first, squared), out=second)
        np.minimum(first, squared, out=first)

    cell = names.take(at + np.take(offsets, first.view(np.int32) & 15))
    wall, next_wall = (second - first) / 2, (third - first) / 2
    rounded = wall * next_wall / (length(wall, next_wall) + 1e-6)
    return Cells(cell, canvas.randoms(rows * columns).take(cell), np.sqrt(first), wall, rounded)
