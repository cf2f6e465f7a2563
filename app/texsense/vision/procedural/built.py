"""Walls and sheets: brick, glazed tile, plaster and metal."""

import numpy as np

from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.fields import (
    TAU,
    Field,
    dome,
    length,
    mix,
    smoothstep,
    split,
)
from texsense.vision.procedural.layouts import (
    Paving,
    courses,
    fish_scales,
    herringbone,
    hexagons,
    running_bond,
    voronoi,
)
from texsense.vision.procedural.palettes import DYES, GLAZES
from texsense.vision.procedural.shading import colours, light, ramp

# Mortar, then clay from dark to light.
_BRICKS = (
    "c9c0b0 5f2e24 94452f b0603f c58a63",
    "d8d1c2 9c7c4c c0a06a d6bd8c e6d6b0",
    "9a968e 26262a 3b3b40 52504f 6d6863",
    "cfcbc3 d3cec4 e3dfd6 eeebe4 f6f4ef",
    "4a443e 4a2520 73372b 8f4c38 a56e52",
    "e0d8c8 a3573a c4764c d6946a e3b693",
    "b7b2a7 625f5a 858079 a19b90 bfb8ab",
    "bdb3a1 3e302b 6a4a3a 91664a b99a78",
    "d9d2c6 9b6a5c bb8b7a cfa897 e2cbbb",
    "8a8478 2f3742 4a4650 6e4f4a 946350",
    "6b6255 85714f a8926a c2ae86 d6c7a5",
)
_LIMEWASH = "e6e0d4 c98f6b a9a8a3 d9c39a 9fae9c f0ede6 6f7275 d8b3a5 7f97a6 b9a58c 3f4447"
_METALS = (
    "4d5257 9aa0a6 e8ebee",
    "5f4416 b8923f f3dfa0",
    "55281a b56a43 f2bd98",
    "17191c 41464d 8d949c",
    "7d7f82 c3c5c7 fafafa",
    "35281c 7d6140 c9ab7c",
    "6b6254 b9ad98 f1eadb",
)


def bricks(canvas: Canvas) -> Field:
    palette = colours(canvas.cycle(_BRICKS))
    age = canvas.uniform(0.15, 1)
    x, y = canvas.warp(9, 0.0016 * age)
    columns = canvas.count(2, 6)
    bond = canvas.cycle(("running", "roman", "herringbone", "running", "random", "stack"))
    if bond == "herringbone":
        x, y = canvas.pick((x, y), (x + y, x - y))
        wall = herringbone(x, y, canvas.pick(2, 3), 2)
    elif bond == "running":
        wall = running_bond(x, y, columns, round(columns * 1.5))
    elif bond == "roman":
        wall = running_bond(x, y, min(columns, 3), 3 * min(columns, 3))
    else:
        wall = courses(x, y, columns, canvas.randoms(3 * columns) * (bond == "random"))
    grit, stain = canvas.noise(40, decay=1.1), canvas.noise(9, decay=1.8)
    inside = wall.edge - wall.width * (canvas.uniform(0.05, 0.09) + 0.012 * age * stain)
    face = smoothstep(-0.002, 0.006, inside + 0.0005 * grit)
    lot = wall.lottery(canvas)
    tone = 0.52 + canvas.uniform(0.4, 0.9) * (lot - 0.5) + 0.1 * age * stain + 0.04 * grit
    albedo = mix(palette[0], ramp(palette[1:], tone), canvas.cover(inside))
    height = 0.004 * face + (0.0002 + 0.0003 * age) * grit + 0.0006 * age * stain
    shadow = np.roll(face, round(0.007 * canvas.size), 0) * (1 - face)
    return light(albedo, height, exposure=0.92 + 0.08 * face - 0.3 * shadow)


def _tile_layout(canvas: Canvas, style: str) -> Paving:
    x, y = canvas.x, canvas.y
    if style == "hexagon":
        return hexagons(x, y, canvas.pick(5, 7, 12))
    if style == "scales":
        return fish_scales(x, y, canvas.count(3, 8))
    if style == "herringbone":
        return herringbone(x + y, x - y, canvas.pick(3, 4), canvas.pick(1, 2))
    if style == "subway":
        columns = canvas.count(2, 5)
        return running_bond(x, y, columns, columns)
    side = canvas.count(2, 4) if style == "encaustic" else canvas.count(4, 20)
    return courses(x, y, side, np.zeros(side, np.float32))


def _encaustic(canvas: Canvas, tiles: Paving) -> Field:
    """An ornament with the symmetry of a square: the contours of a few mirrored waves."""
    u, v = tiles.along * (TAU / tiles.width), tiles.across * (TAU / tiles.width)
    figure = np.cos(length(u, v) * canvas.uniform(1.5, 3))
    for _ in range(3):
        a, b = canvas.pick((1, 0), (1, 1), (2, 1), (2, 0), (3, 1), (2, 2), (3, 2))
        wave = np.cos(a * u) * np.cos(b * v) + np.cos(b * u) * np.cos(a * v)
        figure = figure + wave * canvas.pick(-0.5, 0.5)
    dyes = colours(canvas.cycle(DYES))
    albedo: Field = dyes[0]
    for dye, inside in zip(dyes[1:], (figure - 0.3, -0.6 - figure, figure - 1.1), strict=True):
        albedo = mix(albedo, dye, canvas.cover(inside * tiles.width / 14))
    return albedo


def tiles(canvas: Canvas) -> Field:
    style = canvas.cycle(("hexagon", "encaustic", "scales", "square", "herringbone", "subway"))
    paving = _tile_layout(canvas, style)
    lot, ripple, pooling = paving.lottery(canvas), canvas.noise(12), canvas.noise(8, decay=1.6)
    inside = paving.edge - canvas.uniform(0.002, 0.004)
    bevel = dome(1 - smoothstep(-0.006, min(0.025, paving.width / 4), inside))
    if style == "encaustic":
        glaze, gloss = _encaustic(canvas, paving) * (1 + 0.025 * pooling), 0.03
    else:
        tone = 0.5 + canvas.uniform(0.25, 0.9) * (lot - 0.5) + 0.05 * pooling
        glaze, gloss = ramp(colours(canvas.cycle(GLAZES)), tone), 0.25
    grout = colours(canvas.pick("e4dfd4", "cfc9bd", "d9d6cf", "77736c"))[0]
    height = bevel * (0.004 + canvas.uniform(0.0002, 0.001) * ripple)
    return light(mix(grout, glaze, canvas.cover(inside)), height, gloss=gloss, exposure=0.96)


def plaster(canvas: Canvas) -> Field:
    style = canvas.cycle(("limewash", "roughcast", "knockdown", "concrete", "trowelled"))
    cloud, grit = canvas.noise(3, decay=1.7), canvas.noise(90, decay=1.5)
    exposure = 1 + canvas.uniform(0.008, 0.035) * cloud
    height = 0.00008 * grit
    if style == "roughcast":
        frequency = canvas.scale(20, 60)
        height += canvas.noise(frequency, decay=2.6) * (0.04 / frequency)
    elif style == "knockdown":
        height += 0.0026 * smoothstep(-0.5, 0.3, canvas.noise(canvas.scale(9, 24), decay=2.8))
    elif style == "concrete":
        pores = smoothstep(2.5, 3.2, canvas.noise(60) + 0.3 * cloud)
        height += 0.0001 * grit - 0.002 * pores
        exposure += 0.03 * canvas.noise(14, decay=1.3, stretch=6) - 0.3 * pores
    elif style == "trowelled":
        for _ in range(3):
            sweep = canvas.noise(7, decay=2.6, stretch=2.5, angle=canvas.uniform(0, 3))
            coat = smoothstep(0, 0.15, sweep) * smoothstep(1.8, 0, sweep)
            height += 0.0013 * coat
            exposure += 0.025 * coat
    return light(canvas.cycle(list(colours(_LIMEWASH))), height, exposure=exposure)


def _tread(canvas: Canvas) -> Field:
    side = 2 * canvas.count(3, 7)
    (column, right), (row, down) = split(canvas.x, side), split(canvas.y, side)
    u, v = right - 0.5, (down - 0.5) * (1 - 2 * ((row + column) & 1)).astype(np.float32)
    return smoothstep(0, 0.55, 1 - 1.5 * (u + v) ** 2 - 3.4 * abs(u - v)) * (0.075 / side)


def metal(canvas: Canvas) -> Field:
    style = canvas.cycle(("brushed", "hammered", "tread", "perforated", "corrugated"))
    brushing = canvas.noise(120, decay=1.2, stretch=canvas.scale(25, 90))
    sheen = 0.13 * np.sin(TAU * canvas.x + 0.3 * canvas.noise(1.5))
    tone = 0.52 + sheen + canvas.uniform(0.03, 0.065) * brushing
    height = 0.00002 * brushing
    exposure: Field | float = 1
    if style == "hammered":
        side = canvas.count(7, 18)
        dents = voronoi(canvas, canvas.x, canvas.y, side, side, 0.8)
        height += dents.centre**2 * (0.33 / side)
        tone = 0.48 + 0.3 * sheen + 0.015 * brushing
    elif style == "tread":
        height += _tread(canvas)
    elif style == "corrugated":
        ribs = canvas.count(5, 16)
        height += np.sin(TAU * ribs * canvas.y) * (0.09 / ribs)
    elif style == "perforated":
        holes = hexagons(canvas.x, canvas.y, canvas.pick(7, 12, 19, 26))
        outside = length(holes.along, holes.across) - holes.width * canvas.uniform(0.2, 0.36)
        height += 0.002 * smoothstep(-0.002, 0.005, outside)
        exposure = 0.14 + 0.86 * canvas.cover(outside)
    albedo = ramp(colours(canvas.cycle(_METALS)), tone)
    return canvas.turn(light(albedo, height, gloss=0.25, exposure=exposure))
