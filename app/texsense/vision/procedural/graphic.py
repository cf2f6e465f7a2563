"""Printed patterns: stripes and dots."""

import numpy as np

from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.fields import (
    TAU,
    Field,
    fract,
    length,
    mix,
    saturate,
    smoothstep,
    triangle,
)
from texsense.vision.procedural.layouts import courses, hexagons, voronoi
from texsense.vision.procedural.palettes import DYES
from texsense.vision.procedural.shading import colours, light, paint


def _on_cloth(canvas: Canvas, print_: Field) -> Field:
    threads = canvas.noise(130, stretch=12)
    return print_ * (1 + canvas.uniform(0.008, 0.025) * (threads + threads.T))


def _bands(canvas: Canvas, style: str) -> list[tuple[float, float, int]]:
    """The centre, width and dye of each band in one repeat."""
    if style == "pinstripe":
        return [(0.5, canvas.uniform(0.08, 0.2), 1)]
    if style == "ticking":
        return [(0.5, 0.22, 1), (0.3, 0.05, 1), (0.7, 0.05, 1), (0, 0.04, canvas.pick(0, 3))]
    if style == "blanket":
        return [(canvas.uniform(0, 1), 0.4 * 0.8**i, (i + 1) % 4) for i in range(14)]
    if style == "painted" or canvas.chance(0.4):
        return [(0.5, 0.5, 1)]
    return [(0.25, 0.25, 1), (0.5, 0.25, 2), (0.75, 0.25, 3)]


def stripes(canvas: Canvas) -> Field:
    style, repeats = canvas.cycle(
        (
            ("awning", canvas.count(2, 8)),
            ("chevron", canvas.count(3, 9)),
            ("ticking", canvas.count(3, 8)),
            ("painted", canvas.count(5, 16)),
            ("blanket", canvas.count(1, 3)),
            ("pinstripe", canvas.count(8, 30)),
            ("diagonal", canvas.count(3, 14)),
        )
    )
    position = canvas.x
    if style == "chevron":
        peaks = canvas.count(2, 8)
        position = position + triangle(canvas.y * peaks) * (canvas.uniform(0.3, 0.55) / peaks)
    elif style == "diagonal":
        position = position + canvas.pick(-1, 1) * canvas.y
    elif style == "painted":
        position = position + canvas.noise(8, decay=2.5, stretch=3, angle=TAU / 4) * 0.12 / repeats
    dyes = colours(canvas.cycle(DYES))
    albedo = dyes[0]
    for centre, width, dye in _bands(canvas, style):
        inside = (width - triangle(position * repeats - centre)) / (2 * repeats)
        albedo = mix(albedo, dyes[dye], canvas.cover(0.8 * inside))
    return canvas.turn(_on_cloth(canvas, albedo))


def dots(canvas: Canvas) -> Field:
    style = canvas.cycle(("polka", "confetti", "studs", "halftone", "rings", "sparse", "spots"))
    dyes = colours(canvas.cycle(DYES))
    ink = dyes[1]
    if style in ("confetti", "spots"):
        side = canvas.count(5, 18)
        x, y = canvas.warp(side, (0.07 if style == "spots" else 0.005) / side)
        spots = voronoi(canvas, x, y, side, side, 0.7)
        inside = np.minimum(0.1 + 0.26 * spots.shade - spots.centre, spots.rounded - 0.02) / side
        if style == "confetti":
            ink = paint(dyes[1:], (fract(17 * spots.shade) * 3).astype(np.int32))
        return _on_cloth(canvas, mix(dyes[0], ink, canvas.cover(inside)))

    if style == "halftone":
        grid = hexagons(canvas.x, canvas.y, canvas.pick(19, 26, 33))
    elif style == "sparse" or canvas.chance(0.6):
        grid = hexagons(
            canvas.x, canvas.y, canvas.pick(5, 7, 12) if style != "sparse" else canvas.pick(5, 7)
        )
    else:
        side = canvas.count(3, 14)
        grid = courses(canvas.x, canvas.y, side, np.zeros(side, np.float32))
    distance = length(grid.along, grid.across) / grid.width
    radius: Field | float = canvas.uniform(*{"sparse": (0.05, 0.12)}.get(style, (0.2, 0.38)))
    if style == "studs":
        stud = saturate(1 - (distance / radius) ** 2)
        stud = np.minimum(stud, canvas.uniform(0.3, 0.5))
        return light(
            _on_cloth(canvas, dyes[0]), stud * (0.16 * grid.width), exposure=0.94 + 0.2 * stud
        )
    if style == "halftone":
        radius = 0.06 + 0.38 * smoothstep(-1.8, 1.8, canvas.noise(2))
    elif style == "rings":
        radius = 0.45
        ink = paint(dyes[1:], (3 * grid.lottery(canvas)).astype(np.int32))
        for dye, core in ((0, canvas.uniform(0.27, 0.37)), (1, canvas.uniform(0.1, 0.2))):
            ink = mix(ink, dyes[dye], canvas.cover((core - distance) * grid.width))
    return _on_cloth(canvas, mix(dyes[0], ink, canvas.cover((radius - distance) * grid.width)))
