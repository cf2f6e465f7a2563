"""Loose pieces: pebbles, grains, and the chips in terrazzo."""

import numpy as np

from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.fields import TAU, Field, mix, saturate, soften
from texsense.vision.procedural.layouts import voronoi
from texsense.vision.procedural.scatter import scatter
from texsense.vision.procedural.shading import blend, colours, light, paint, ramp

_STONES = (
    "54585c 7f8385 a09a8e b9ada0 dcd8cf",
    "7a5638 a67c52 c4a57c 9a9083 e6d9c0",
    "25272b 34373c 45494f 5d6268",
    "b9b4aa d5d1c8 e8e5de f5f3ee",
    "4a5a5c 6f8482 97a69c c4c7b8",
    "6b4138 9c6553 b8927d 8b8580 d9c8b8",
    "3e4855 66717e a49a8a c9a878 e2dccf",
    "a8977c c4b59a dbcfb8 efe8d8",
    "2a2a2c 3d3d3f 4a4948 d9d5cc eeebe4",
    "4d5240 757a5c 9c9a7c c7bfa3",
    "8c7473 b39690 d1b9ae e9ded3",
)
# Colours, the range of pieces across the tile, width over length, and gloss.
_GRAINS = (
    ("ddd3bb efe8d6 faf7ee", (18, 30), 0.3, 0.1),
    ("c4602a e07f3a f0a560", (16, 30), 0.95, 0.08),
    ("a68a5c d2b887 eddcb4", (70, 110), 0.8, 0),
    ("301b11 54301b 74482a", (9, 16), 0.7, 0.2),
    ("9c6f34 c79a55 e2c185", (15, 28), 0.45, 0.08),
    ("15161a 2b2d33 62656c", (45, 90), 0.8, 0.2),
    ("46582a 6d8238 9aa85a", (14, 28), 0.78, 0.2),
    ("1f1613 5a3222 a5733f e8d9b5", (18, 28), 0.24, 0.15),
    ("491518 74262a 9a443c", (10, 20), 0.58, 0.3),
    ("b8861f dcb040 f0d683", (30, 60), 0.92, 0.1),
    ("5a2a20 2a2422 c9a872 eadbb8 f1e8d0", (28, 70), 0.85, 0.08),
    ("c9a36c dfbf8a efd9ad", (9, 18), 0.92, 0.04),
    ("3f4a2c 5f6d3f 8a9160", (10, 18), 0.5, 0.12),
    ("4a2a16 7d4c26 a8743f", (20, 40), 0.42, 0.28),
    ("c9968c e3bdb2 f5e6df", (26, 56), 0.75, 0.2),
)
# How little a piece's own bulge counts in the stacking, so that pieces seldom cut into each other.
_OVERLAP = 0.06
# The cement, then the chips.
_TERRAZZO = (
    "eee9df c4704b e0b596 55665a 2f3134 d6cdbd",
    "2a2c2f e8e4da 9b9a96 5c5f63 c0a070",
    "e3c3b6 f7f1e8 a85a48 7c7470 cf9884",
    "a9b9aa f2efe6 3e5a4e d8c7a3 7b9181",
    "d6d4cf 3a3b3e 8b8b8b f6f5f1 b1aca2",
    "f2efe8 2d4a6b 8fabc0 d6ad5c c9c6be",
    "b8664a f0e4d2 6e3526 dca684 3a302c",
    "24453d dfe4d6 6f9783 142823 c9b27c",
    "dccbab 8a6a45 f5eee0 b99459 53463a",
)


def _heap(
    canvas: Canvas, across: float, aspect: float, variety: float, spin: float = 1
) -> tuple[Field, Field, Field]:
    """Height in tile widths, the light that gets down to it, and a random tone for each piece."""
    radius = 0.5 / across / aspect**0.5 * (1 + variety / 2)
    side = round(across * (1.4 + 0.7 * variety))
    lots = canvas.randoms(5, side * side, 1, 1)
    long = 1 - variety * lots[0]
    wide = long * aspect * (1 - variety * 0.5 * lots[1])
    taper, level = variety * (lots[2] - 0.5), 0.1 + 1.8 * lots[3]

    def shape(u: Field, v: Field) -> Field:
        u, v = u / long, v / wide
        bulge = np.sqrt(saturate(1 - u * u - v * v * (1 + taper * u)))
        stacked: Field = np.minimum(50 * bulge, level + _OVERLAP * bulge)
        return stacked

    top, piece = scatter(canvas, side, radius, shape, spin=spin)
    covered = saturate(20 * top)
    base = level.take(piece) * covered
    bulge = saturate((top - base) / _OVERLAP)
    height = 0.9 * base + bulge
    drop = round(0.25 * radius * aspect * canvas.size)
    shadow = saturate(2 * (np.roll(height, (drop, drop), (0, 1)) - height))
    daylight = (0.45 + 0.5 * np.sqrt(base / 1.9)) * (0.72 + 0.46 * bulge) * (1 - 0.25 * shadow)
    return height * (0.55 * radius * aspect), daylight, lots[4].take(piece) * covered


def pebbles(canvas: Canvas) -> Field:
    stones = colours(canvas.cycle(_STONES))
    speckle = canvas.noise(20, decay=0.9)
    if canvas.cycle((False, False, True)):
        side = canvas.count(5, 14)
        x, y = canvas.warp(side / 2, 0.08 / side)
        cobbles = voronoi(canvas, x, y, side, round(side * canvas.uniform(1, 1.5)), 0.8)
        inside = np.minimum(cobbles.rounded - 0.05, (0.42 - cobbles.centre**2) * 0.6)
        bed = colours(canvas.pick("b9b1a2", "5a544b", "d5cfc2"))[0]
        albedo = mix(bed, ramp(stones, cobbles.shade), canvas.cover(inside / side))
        height = np.sqrt(saturate(inside) + 0.003) * (0.4 / side) + 0.00015 * speckle
        return light(albedo, height, gloss=0.07, exposure=1 + 0.04 * speckle)
    height, daylight, tone = _heap(canvas, canvas.scale(4.5, 17), canvas.uniform(0.7, 0.9), 0.45)
    albedo = ramp(stones, tone + 0.025 * speckle)
    gloss = canvas.pick(0.04, 0.08, 0.22)
    return soften(light(albedo, height, gloss=gloss, exposure=daylight)) * (1.06 + 0.035 * speckle)


def grains(canvas: Canvas) -> Field:
    palette, (fewest, most), aspect, gloss = canvas.cycle(_GRAINS)
    # Each time that a kind of grain comes round again, it is seen from another distance.
    distance = (canvas.seed // len(_GRAINS) * 0.62 + canvas.uniform(0, 0.2)) % 1
    across = 0.8 * fewest * (1.5 * most / fewest) ** distance
    height, daylight, tone = _heap(canvas, across, aspect, 0.18, canvas.pick(1, 1, 0.15))
    albedo = ramp(colours(palette), tone)
    return soften(light(albedo, 0.9 * height, gloss=gloss, exposure=0.12 + 0.95 * daylight))


def _chips(canvas: Canvas, side: int, fill: float, palette: Field) -> tuple[Field, Field]:
    count, radius = side * side, fill / side
    facets = 5
    angles = np.arange(facets, dtype=np.float32)[:, None] + 0.7 * canvas.randoms(facets, count)
    angles = angles.reshape(facets, count, 1, 1) * (TAU / facets)
    reach = (0.45 + 0.55 * canvas.randoms(facets, count, 1, 1)) * (
        0.25 + 0.5 * canvas.randoms(count, 1, 1)
    )

    def shape(u: Field, v: Field) -> Field:
        inside = 0.95 - np.sqrt(u * u + v * v)
        for angle, limit in zip(angles, reach, strict=True):
            np.minimum(inside, limit - u * np.cos(angle) - v * np.sin(angle), out=inside)
        return saturate(inside + 0.7 / (radius * canvas.size))

    depth, chip = scatter(canvas, side, radius, shape, jitter=0.8)
    swatches = blend(palette, canvas.rng.integers(len(palette), size=count) / (len(palette) - 1))
    swatches *= 0.94 + 0.1 * canvas.randoms(count, 1)
    return paint(swatches, chip), saturate(depth * (radius * canvas.size / 1.4))


def terrazzo(canvas: Canvas) -> Field:
    palette = colours(canvas.cycle(_TERRAZZO))
    coarse = canvas.count(*canvas.cycle(((6, 8), (17, 22), (4, 5), (10, 13))))
    albedo: Field = palette[0]
    for side, fill in ((min(3 * coarse + 10, 52), 0.36), (coarse, canvas.uniform(0.55, 0.95))):
        albedo = mix(albedo, *_chips(canvas, side, fill, palette[1:]))
    return albedo * (1 + 0.022 * canvas.noise(14, decay=1))
