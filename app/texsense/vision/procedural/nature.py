"""Cells, clouds, waves and fur."""

import numpy as np
from PIL import Image

from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.fields import TAU, Field, fract, sample, smoothstep, triangle
from texsense.vision.procedural.layouts import hexagons, voronoi
from texsense.vision.procedural.palettes import GLAZES
from texsense.vision.procedural.shading import colours, light, ramp

_SKIES = (
    "3f74b0 7fa9d4 dbe6f0 ffffff",
    "2a303a 555e6b 959ca6 dcdee0",
    "5d5f8c b58ba0 eeb79e fdebcf",
    "9dbfd8 c6dae8 ecf1f4 ffffff",
    "0e1628 1f3252 4f6a8e b4c3d4",
    "3d7f8c 86b3b0 e6dcc0 fff6e2",
    "b3aea6 cfcbc4 e6e3dd f8f7f3",
)
_WATERS = (
    "0a2a44 175a7c 5fa3b8 e3f2f3",
    "12707e 2fa3a8 86d3cb f2fcf6",
    "1b2f35 3a5f62 86a5a0 e4ece6",
)
_SANDS = ("b98d58 dcb883", "a85a32 d48a55", "cfc5b2 ede6d8", "3b3a3b 5d5b5a")
_COATS = (
    "3a2212 9a5a28 d9a468 f3dcb4",
    "8f887c cfc9bd eeeae2 ffffff",
    "0b0b0d 1f1f23 45464c 8a8b90",
    "1c120c 4a301e 85603f bd9a72",
    "26262a 6b6a69 aeaba5 e8e5df",
    "6b4e2c b99660 e0c797 f7ecd2",
    "401a0c 96401a cf7a3a f0c08c",
)
_HAIR_GRID = 768


def cells(canvas: Canvas) -> Field:
    palette = colours(canvas.cycle(GLAZES))
    style = canvas.cycle(("tissue", "foam", "glass", "honeycomb", "sponge", "facets"))
    side, mottle = canvas.count(5, 22), canvas.noise(10, decay=1.4)
    if style == "honeycomb":
        comb = hexagons(*canvas.warp(4, 0.003), canvas.pick(7, 12, 19))
        well = smoothstep(0.03, 0.13, comb.edge / comb.width)
        tone = 0.95 - well * (0.4 + 0.4 * comb.lottery(canvas)) + 0.04 * mottle
        height = -0.07 * comb.width * well - 0.25 * comb.edge
        return light(ramp(palette, tone), height, gloss=0.15)

    bend = {"glass": 0.01, "facets": 0}.get(style, canvas.uniform(0.008, 0.024))
    rows = round(side * canvas.uniform(1, 2)) if style == "tissue" else side
    mesh = voronoi(canvas, *canvas.warp(2.5, bend), side, rows)
    if style == "tissue":
        body = smoothstep(0.02, 0.09, mesh.rounded)
        tone = 1 - body * (0.3 + 0.35 * mesh.shade + 0.6 * mesh.rounded)
        height = -0.03 * body
    elif style == "foam":
        swell = np.sqrt(mesh.rounded + 0.004)
        tone, height = 0.15 + 0.8 * swell + 0.3 * mesh.shade, 0.5 * swell
    elif style == "sponge":
        pore = smoothstep(0.03, 0.3, mesh.rounded - 0.08 * mesh.shade)
        tone, height = 0.9 - 0.9 * pore, -0.22 * pore + 0.004 * mottle
    elif style == "glass":
        pane = canvas.cover(mesh.wall / side - 0.002)
        tone, height = pane * (0.3 + 0.7 * mesh.shade), 0.02 * pane + 0.004 * mottle
    else:
        tone, height = 0.4 + 0.2 * mesh.wall, 0.55 * mesh.wall
    return light(ramp(palette, tone + 0.03 * mottle), height / side, gloss=0.18)


def clouds(canvas: Canvas) -> Field:
    style = canvas.cycle(("cumulus", "cirrus", "haze", "mackerel", "smoke"))
    angle = canvas.uniform(-0.7, 0.7)
    if style == "cumulus":
        vapour = canvas.noise(canvas.scale(2.5, 5), decay=2.25, stretch=0.8, angle=TAU / 4)
        body = smoothstep(-0.4, 1.1, vapour)
        lit = vapour - np.roll(vapour, round(0.02 * canvas.size), 0)
        tone = 0.1 + 0.03 * vapour + body * (0.7 + 0.16 * lit)
    elif style == "haze":
        tone = 0.5 + canvas.uniform(0.08, 0.16) * canvas.noise(1.8, decay=2.8)
    elif style == "mackerel":
        puffs = canvas.noise(canvas.scale(14, 26), decay=2.6, stretch=1.6, angle=angle)
        tone = 0.12 + 0.75 * smoothstep(-1.2, 2.2, 0.8 * puffs + 0.7 * canvas.noise(2.5))
    else:
        stretch, swirl = (5, 0.022) if style == "cirrus" else (1.5, 0.07)
        wisps = canvas.noise(stretch * 1.5, decay=1.9, stretch=stretch, angle=angle)
        tone = 0.08 + 0.85 * smoothstep(-1.6, 2.4, sample(wisps, *canvas.warp(2.5, swirl)))
    return ramp(colours(canvas.cycle(_SKIES)), tone)


def waves(canvas: Canvas) -> Field:
    style = canvas.cycle(("dunes", "sea", "panel", "caustics", "contours"))
    crests = canvas.count(7, 22)
    if style == "sea":
        swell = canvas.noise(crests, decay=3, stretch=2.6, angle=canvas.uniform(-0.4, 0.4))
        slope = swell - np.roll(swell, max(1, round(canvas.size / 128)), 0)
        tone = 0.36 + 0.16 * slope / float(slope.std()) + 0.05 * swell
        return ramp(colours(canvas.cycle(_WATERS)), tone)
    if style == "caustics":
        side = canvas.count(4, 10)
        net = voronoi(canvas, *canvas.warp(side * 1.1, 0.16 / side), side, side)
        focus = np.exp(-net.rounded * (13 + 3 * canvas.noise(5).clip(-2, 2)))
        tone = 0.25 + 0.45 * focus + 0.25 * net.centre**2 + 0.05 * canvas.noise(3, decay=2.5)
        return ramp(colours(canvas.cycle(_WATERS)), tone)
    if style == "dunes":
        drift = canvas.noise(crests * 0.5) * 0.2 + 0.3 * canvas.noise(1.6)
        phase = TAU * (crests * canvas.y + canvas.pick(0, 2, -3) * canvas.x + drift)
        ripple, grit = np.sin(phase + 0.55 * np.cos(phase)), canvas.noise(170)
        albedo = ramp(colours(canvas.cycle(_SANDS)), 0.55 + 0.2 * ripple + 0.13 * grit)
        return light(albedo, ripple * (0.06 / crests) + 0.00012 * grit)

    glaze = colours(canvas.cycle(GLAZES))
    if style == "panel":
        bends = canvas.count(1, 5)
        sway = np.sin(TAU * (bends * canvas.x + canvas.pick(0, 1, 2) * canvas.y))
        scoop = (1 - triangle(crests * (canvas.y + sway * 0.07 / bends))) ** 2
        return canvas.turn(light(glaze[2], scoop * (0.2 / crests), exposure=0.88 + 0.14 * scoop))
    phase = crests * canvas.y + 0.055 * crests * canvas.noise(2.2)
    step = smoothstep(1, 0.8, fract(phase)) * fract(phase)
    return canvas.turn(light(ramp(glaze, 0.2 + 0.9 * step), step * (0.06 / crests)))


def _hairs(canvas: Canvas, reach: float, unrest: float, curl: float) -> Field:
    """Brightness of hairs that follow a flow, each rising from root to tip over its neighbours."""
    steps = round(reach * _HAIR_GRID * 1.1)
    count = 420_000 // steps
    x, y, level, stray = canvas.randoms(4, count, 1)
    flow, tufts = canvas.randoms(4, 4) - 0.5, canvas.randoms(15, 15) - 0.5
    heading = canvas.uniform(0, TAU) + unrest * (2.2 * sample(flow, x, y) + sample(tufts, x, y))
    heading += 0.25 * (stray - 0.5)
    bend = curl * sample(tufts.T, x, y)
    t = np.linspace(0, 1, steps, dtype=np.float32)
    cos, sin = reach * np.cos(heading), reach * np.sin(heading)
    column = (fract(x + t * (cos - t * (bend * sin))) * (_HAIR_GRID - 0.01)).astype(np.int32)
    row = (fract(y + t * (sin + t * (bend * cos))) * (_HAIR_GRID - 0.01)).astype(np.int32)
    brightness = (0.3 + 0.7 * np.sqrt(t)) * (0.45 + 0.55 * level)
    coat = np.full((_HAIR_GRID, _HAIR_GRID), 0.2, np.float32)
    np.maximum.at(coat.ravel(), (row * _HAIR_GRID + column).ravel(), brightness.ravel())
    return np.asarray(Image.fromarray(coat).resize((canvas.size,) * 2, Image.Resampling.BOX))


def fur(canvas: Canvas) -> Field:
    style = canvas.cycle(("sleek", "shaggy", "spotted", "plush", "striped"))
    reach, unrest, curl = {
        "sleek": (0.16, 0.25, 0.3),
        "shaggy": (0.15, 1, 1.2),
        "plush": (0.05, 1.6, 1),
    }.get(style, (0.06, 0.35, 0.3))
    hair = _hairs(canvas, reach * canvas.uniform(0.7, 1.3), unrest, curl)
    tone = 0.17 + hair + 0.05 * canvas.noise(4)
    coat = ramp(colours(canvas.cycle(_COATS)), tone)
    if style == "spotted":
        side = canvas.count(4, 8)
        spots = voronoi(canvas, *canvas.warp(2 * side, 0.05 / side), side, side, 0.7)
        rosette = np.minimum(0.13 - abs(spots.centre - 0.2 - 0.08 * spots.shade), spots.wall - 0.04)
        marks = 11 * rosette + 0.4 * canvas.noise(3 * side) - 0.3
    elif style == "striped":
        drift = 0.18 * canvas.noise(5) + 0.35 * canvas.noise(2)
        phase = canvas.count(5, 10) * canvas.x + canvas.pick(-2, 1, 3) * canvas.y + drift
        marks = 0.9 - 2.4 * triangle(phase) + 0.4 * canvas.noise(6)
    else:
        return coat
    return coat * (1 - 0.78 * smoothstep(-0.3, 0.3, marks + 2 * (0.4 - hair)))
