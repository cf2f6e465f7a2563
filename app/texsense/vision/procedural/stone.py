"""Marble, granite and cracked ground."""

import numpy as np

from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.fields import TAU, Field, mix, sample, smoothstep, triangle
from texsense.vision.procedural.layouts import voronoi
from texsense.vision.procedural.shading import colours, light, ramp

# The vein, then the body from dark to light.
_MARBLES = (
    "62666d c9cacc e6e6e5 f7f6f4",
    "e8e4da 101113 1d1f22 34363a",
    "c5d8c8 0f2a23 1e4a3c 437762",
    "a9823f dcd5c8 efeae0 faf8f3",
    "f6ebe2 b98073 d5a699 e9cabf",
    "dcc39c 2c1c14 4d3323 7a583c",
    "d8c290 14233c 27436a 5b7fa3",
    "8a7355 c7b393 dfd0b5 f0e7d5",
    "ececea 55585c 7b7e82 a5a7a9",
    "ecd9c8 54201d 82372d ab6450",
    "4f6f66 a9bfb2 d0dcd1 edf1e9",
)
_GRANITES = (
    "1e1e20 77777a b9b8b5 ecebe7",
    "2a2322 8f6f66 c99c88 e8d6c8",
    "0d0e10 1c1e22 33373d 8b929b",
    "3b2d20 a07e4f d2b887 efe4cb",
    "131a17 2f4239 5a6e60 a9b5a5",
    "55524e c2beb6 e4e1da f6f4f0",
    "1d1616 5e2c25 96503e c39a88",
)
# The gap, then the crust from dark to light.
_CRUSTS = (
    "33261b 94734f b8976c d3b890",
    "47605a 8fb3a6 b0cdc0 d2e3d8",
    "2e1810 8a4a2e ad6640 c98b60",
    "6d6253 d5cdbd e7e1d4 f5f1e8",
    "d0a74f 16181d 23272e 363c45",
    "26241f 6c6860 8e897e aea99c",
    "e3dccb 24506a 3a7089 6398a9",
)


def marble(canvas: Canvas) -> Field:
    palette = colours(canvas.cycle(_MARBLES))
    style = canvas.cycle(("veined", "onyx", "webbed", "veined", "clouded"))
    across, down = canvas.pick((1, 1), (1, -1), (2, 1), (1, -2), (0, 1), (1, 2))
    angle = float(np.arctan2(-across, down))
    fold = canvas.noise(2.2, decay=2.7 if style == "onyx" else 2.15, stretch=1.8, angle=angle)
    mist = canvas.noise(5, decay=1.5, stretch=1.6, angle=angle)
    phase = across * canvas.x + down * canvas.y + canvas.uniform(0.1, 0.24) * fold
    if style == "onyx":
        layers = canvas.randoms(1, 9), canvas.randoms(1, 47)
        broad, fine = (sample(layer, phase, canvas.y) for layer in layers)
        body = ramp(palette[1:], 0.9 * broad + 0.45 * fine - 0.15 + 0.04 * mist)
        return mix(body, palette[0], 0.7 * smoothstep(0.7, 1, fine))

    fade = smoothstep(-1.4, 1.4, canvas.noise(3))
    if style == "webbed":
        side = canvas.count(3, 7)
        gap = voronoi(canvas, canvas.x + 0.03 * fold, canvas.y + 0.012 * mist, side, side).wall
    else:
        gap = triangle(phase * canvas.pick(1, 1, 2))
    vein = 0.8 * np.exp(-gap / (0.018 + 0.07 * fade * fade)) + 0.25 * np.exp(-5 * gap) * fade
    hair = np.exp(-16 * triangle(0.3 * canvas.noise(4, decay=2.2, stretch=2, angle=angle + 0.6)))
    strength, cloudiness = (0.5, 0.2) if style == "clouded" else (1, 0.13)
    body = ramp(palette[1:], 0.58 + cloudiness * mist)
    return mix(body, palette[0], (strength * vein * (0.4 + 0.6 * fade) + 0.4 * hair * (1 - fade)))


def granite(canvas: Canvas) -> Field:
    style = canvas.cycle(("speckled", "crystalline", "gneiss", "flamed"))
    frequency = canvas.scale(22, 70)
    stretch = canvas.uniform(2, 4) if style == "gneiss" else 1
    angle = canvas.uniform(0, TAU)
    minerals = [canvas.noise(frequency, decay=2.2, stretch=stretch, angle=angle) for _ in range(3)]
    drift = canvas.noise(5, decay=1.8, stretch=stretch**1.5, angle=angle)
    drift *= 0.9 if style == "gneiss" else 0.15
    tone = 0.5 + 0.07 * minerals[0] + 0.3 * smoothstep(0.1, 0.6, minerals[1] + drift)
    if style == "crystalline":
        side = round(frequency * 0.8)
        x, y = canvas.x + minerals[0] * (0.15 / side), canvas.y + minerals[2] * (0.15 / side)
        tone = 0.1 + 0.85 * voronoi(canvas, x, y, side, side).shade + 0.06 * minerals[1]
    tone *= 1 - 0.9 * smoothstep(0.8, 1.4, minerals[2] - drift)
    albedo = ramp(colours(canvas.cycle(_GRANITES)), tone)
    if style == "flamed":
        return light(albedo, 0.006 * canvas.noise(5, decay=1.9), gloss=0.08)
    return albedo


def cracks(canvas: Canvas) -> Field:
    palette = colours(canvas.cycle(_CRUSTS))
    style = canvas.cycle(("mud", "crazed", "peeling", "fractured"))
    side = canvas.count(2, 4) if style == "fractured" else canvas.count(4, 15)
    x, y = canvas.warp(side, 0.07 / side, decay=2.3)
    rows = max(2, side // 3) if style == "peeling" else side
    plates = voronoi(canvas, x, y, side * (2 if style == "peeling" else 1), rows)
    dust, opening = canvas.noise(6, decay=1.3), canvas.noise(4)
    tone = 0.5 + 0.1 * dust + 0.22 * (plates.shade - 0.5)
    if style in ("crazed", "fractured"):
        gap = canvas.cover(0.0012 + 0.0006 * opening - plates.wall / side)
        height = 0.00015 * dust - 0.0006 * gap + 0.002 * np.sqrt(plates.rounded)
    else:
        inside = (plates.rounded - canvas.uniform(0.02, 0.045) * (1 + 0.4 * opening)) / side
        gap = 1 - canvas.cover(inside)
        curl = np.exp(-5 * plates.rounded) * (0.06 / side)
        height = smoothstep(-0.003, 0.005, inside) * (0.002 + curl) + 0.0007 * dust
    albedo = mix(ramp(palette[1:], tone), palette[0], gap)
    return canvas.turn(light(albedo, height, gloss=0.05))
