"""Woven cloth, knitting and leather."""

import numpy as np

from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.fields import (
    TAU,
    Field,
    Index,
    dome,
    fract,
    mix,
    sample,
    saturate,
    smoothstep,
    soften,
    split,
    triangle,
)
from texsense.vision.procedural.layouts import voronoi
from texsense.vision.procedural.palettes import DYES
from texsense.vision.procedural.shading import colours, light, paint

_CANES = ("c9a46a b08850", "8a6238 6b4828", "dcc79c c4aa78", "a8733f d2b079")
_HIDES = "8f5630 2e2a28 b98550 6a2b27 d6c3a5 4b3124 35493f a5482c 2f3d52 9a8d7e c8973f"


def _draft(style: str, threads: int) -> Field:
    """1 where the warp passes over the weft."""
    j, i = np.indices((threads, threads))
    zig, zag = abs(i % 12 - 6), abs(j % 12 - 6)
    over = {
        "linen": (i + j) % 2 < 1,
        "cane": (i // 2 + j // 2) % 2 < 1 if threads % 8 else (i + j) % 4 < 2,
        "herringbone": (np.where(i % 12 < 6, i, 1 - i) + j) % 4 < 2,
        "diamond": (zig + zag) % 4 < 2,
    }.get(style, (i + j) % 4 < 2)
    return over.astype(np.float32)


def _yarn_order(canvas: Canvas, style: str, threads: int) -> tuple[Index, Index]:
    plain = np.zeros(threads, np.int32)
    if style == "houndstooth":
        order = np.arange(threads, dtype=np.int32) // 4 % 2
    elif style == "tartan":
        bands = canvas.rng.permutation(np.array([0, 0, 1, 2, 0, 3], np.int32))
        half = np.repeat(bands, 1 + canvas.rng.multinomial(threads // 4 - 6, [1 / 6] * 6))
        order = np.tile(np.concatenate([half, half[::-1]]), 2)
    else:
        accent = {"linen": canvas.pick(0, 0, 2), "cane": 1}.get(style, canvas.pick(1, 2))
        return plain, plain + accent
    return order, order


def weave(canvas: Canvas) -> Field:
    style, threads = canvas.cycle(
        (
            ("linen", 2 * canvas.count(14, 44)),
            ("tartan", 4 * canvas.count(16, 24)),
            ("cane", 4 * canvas.count(2, 6)),
            ("herringbone", 12 * canvas.count(3, 6)),
            ("houndstooth", 8 * canvas.count(4, 10)),
            ("twill", 4 * canvas.count(6, 22)),
            ("diamond", 12 * canvas.count(2, 6)),
        )
    )
    yarns = colours(canvas.pick(*_CANES) if style == "cane" else canvas.cycle(DYES))
    warp_order, weft_order = _yarn_order(canvas, style, threads)
    x, y = canvas.warp(9, (0.14 if style == "linen" else 0.04) / max(threads, 30))
    column, right = split(x, threads)
    row, down = split(y, threads)
    lift = sample(_draft(style, threads), x - 0.5 / threads, y - 0.5 / threads)
    warp_round, weft_round = dome(2.1 * right - 1.05), dome(2.1 * down - 1.05)
    warp, weft = warp_round * (0.35 + lift), weft_round * (1.35 - lift)
    on_top = saturate(0.5 + (warp - weft) * canvas.size / threads / 3)

    def dyed(order: Index, thread: Index) -> Field:
        return paint(yarns[order] * (0.92 + 0.16 * canvas.randoms(threads, 1, 1, 1)), thread)

    fibres = canvas.noise(130, stretch=14)
    fibre = mix(fibres, fibres.T, on_top)
    height = np.maximum(warp, weft)
    albedo = mix(dyed(weft_order, row), dyed(warp_order, column), on_top)
    exposure = (0.62 + 0.42 * saturate(height)) * (1 + 0.06 * fibre)
    return light(albedo, height * (0.25 / threads), gloss=0.06, exposure=exposure)


def _chart(canvas: Canvas, style: str, rows: int, columns: int) -> Index:
    """The yarn of each stitch."""
    j, i = np.indices((rows, columns), np.int32)
    chart = np.zeros_like(i)
    if style == "banded":
        chart = canvas.rng.permutation(np.array([0, 1, 0, 2, 0, 3], np.int32))[j * 6 // rows]
    elif style == "marl":
        chart = canvas.rng.choice(np.array([0, 0, 0, 2], np.int32), (rows, columns))
    elif style == "fair isle":
        down, across = np.indices((7, 5))
        rings = canvas.pick((0, 2, 3), (0, 1, 4, 8), (1, 4, 7), (0, 3, 4, 8), (2, 5, 8))
        motif = np.isin(down + across, rings).astype(np.int32)
        motif[5], motif[6] = 0, canvas.pick(2, 3)
        chart = motif[abs(j % 12 - 6), abs(i % 8 - 4)]
    return chart


def _cables(x: Field, y: Field, ropes: int, twists: int) -> tuple[Field, Field]:
    """How far the stitches are carried sideways, and how deep they lie, in two-strand ropes."""
    across = 2 * fract(x * ropes) - 1
    turn = (fract(y * twists) - 0.5) * (TAU / 2)
    swing, rise = 0.42 * np.sin(turn), 0.3 * np.cos(turn)
    front = dome((across - swing) / 0.48) * (0.7 + rise)
    back = dome((across + swing) / 0.48) * (0.7 - rise)
    carried = np.where(front > back, swing, -swing) * (front + back > 0)
    return carried / (2 * ropes), soften(1 - np.maximum(front, back))


def knit(canvas: Canvas) -> Field:
    style = canvas.cycle(("cable", "fair isle", "rib", "banded", "marl", "plain"))
    columns = 8 * canvas.count(2, 4) if style in ("fair isle", "cable") else 4 * canvas.count(2, 7)
    rows = 3 * columns // 2
    x, y = canvas.warp(7, 0.04 / columns)
    sunk = np.zeros_like(x)
    if style == "cable":
        carried, sunk = _cables(x, y, columns // 8, columns // 8 + canvas.pick(0, 1, 2))
        x = x - carried
    elif style == "rib":
        sunk = smoothstep(0.2, -0.9, np.sin(TAU * x * columns / 4))
    column, right = split(x, columns)
    outward = abs(2 * right - 1)
    row, down = split(y + 1.15 * outward / rows, rows)
    leg = dome(1.9 * outward - 1 - 0.35 * (down - 0.5)) * dome(1.9 * down - 0.95)
    ply = np.sin(TAU * (1.6 * down - 2.4 * outward) + 0.5 * canvas.noise(40))
    height = leg * (1 + 0.07 * ply) - 4 * sunk

    yarns = colours(canvas.cycle(DYES))[_chart(canvas, style, rows, columns).ravel()]
    yarns *= 0.95 + 0.1 * canvas.randoms(len(yarns), 1, 1, 1)
    fuzz = canvas.noise(140, stretch=3, angle=1.3)
    exposure = (0.64 + 0.48 * leg + 0.04 * fuzz + 0.03 * ply) * (1 - 0.36 * sunk * sunk)
    albedo = soften(paint(yarns, row * columns + column))
    return light(albedo, height * (0.13 / columns), gloss=0.04, exposure=exposure)


def leather(canvas: Canvas) -> Field:
    style = canvas.cycle(("pebbled", "reptile", "worn", "quilted"))
    reptile = style == "reptile"
    side = canvas.count(8, 18) if reptile else canvas.count(26, 64)
    x, y = canvas.warp(side / 2, (0.04 if reptile else 0.13) / side)
    grain = voronoi(canvas, x, y, side, int(side * 1.4), 0.45 if reptile else 0.95)
    plump = 1 - np.exp(-grain.rounded * (12 if reptile else 6))
    patina = canvas.noise(3, decay=1.5)
    depth = {"pebbled": 0.09, "reptile": 0.08}.get(style, 0.035)
    height = plump * (depth / side) + 0.0005 * patina
    exposure = 1 + (plump - 0.7) * depth * 3 + 0.035 * patina
    if reptile:
        exposure += 0.16 * grain.shade - 0.1
    elif style == "worn":
        crease = np.exp(-4 * abs(canvas.noise(7, decay=2.4, stretch=2.5, angle=canvas.seed)))
        height -= 0.0012 * crease
        exposure += 0.06 * patina
    elif style == "quilted":
        pads = canvas.count(2, 5)
        u, v = (canvas.x + canvas.y) * pads, (canvas.x - canvas.y) * pads
        puff = (1 - (1 - triangle(u)) ** 3) * (1 - (1 - triangle(v)) ** 3)
        height += puff * (0.06 / pads)
        exposure *= 0.7 + 0.33 * np.sqrt(puff)
    hide = canvas.cycle(list(colours(_HIDES)))
    return light(hide, height, gloss=canvas.uniform(0.1, 0.22), exposure=exposure)
