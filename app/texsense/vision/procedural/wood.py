"""Boards, veneer and parquet."""

import numpy as np

from texsense.vision.procedural.canvas import Canvas
from texsense.vision.procedural.fields import TAU, Field, fract, length, sample, smoothstep
from texsense.vision.procedural.layouts import Paving, courses, herringbone
from texsense.vision.procedural.shading import colours, light, ramp

_TIMBERS = (
    "7a5230 b08552 d2ae7c",
    "2c1b12 573a26 866043",
    "b08d60 dbc096 efdfc0",
    "5c2a18 96502e bf7f50",
    "4c4843 837d73 b3ada1",
    "8b5524 c68f4a e6bf80",
    "1b1715 382e28 5d4d40",
    "9a8a76 c9bca8 e8e0d1",
    "401812 6e2f20 9a5236",
    "55391f 8c6a40 b8975f",
    "66503c 9c8062 c6ad8d",
)


def _rings(phase: Field) -> Field:
    """A year's growth: it darkens slowly through the season and ends sharply."""
    season = fract(phase)
    return season * season * smoothstep(1, 0.78, season) * 1.5


def _veneer(canvas: Canvas, burl: bool) -> Field:
    figure = canvas.noise(3, decay=3.2, stretch=1.3 if burl else canvas.uniform(3, 7))
    fibre = canvas.noise(90, decay=1.6, stretch=3 if burl else 22)
    phase = canvas.y * canvas.count(5, 24) * (not burl) + figure * canvas.uniform(1.6, 3)
    body: Field = 0.68 + 0.07 * fibre + 0.06 * np.sin(2 * figure)
    return body - 0.4 * _rings(phase + 0.05 * fibre)


def _boards(canvas: Canvas, boards: Paving) -> Field:
    """Each board is a cut through a log of its own, which gives arches near the pith."""
    cut, lot = boards.lottery(canvas), boards.lottery(canvas)
    u, v = boards.along + 7 * cut, boards.across + 13 * lot
    wander = sample(canvas.noise(7, stretch=3), u, v)
    fibre = sample(canvas.noise(80, decay=1.5, stretch=24), u, v)
    depth = 0.05 + 0.1 * boards.along * (2 * fract(9 * cut) - 1) + 0.005 * wander
    radius = length(boards.across + (cut - 0.5) * 1.3 * boards.width + 0.003 * wander, depth)
    rings = _rings(radius * canvas.uniform(60, 110) + 0.06 * fibre)
    spread = canvas.uniform(0.2, 0.5)
    body: Field = 0.64 + 0.07 * fibre + 0.04 * wander + spread * (lot - 0.5)
    return body - 0.32 * rings


def wood(canvas: Canvas) -> Field:
    timber = colours(canvas.cycle(_TIMBERS))
    style = canvas.cycle(("planks", "veneer", "parquet", "strips", "burl", "slats"))
    x, y = canvas.x, canvas.y
    if style in ("veneer", "burl"):
        return canvas.turn(ramp(timber, _veneer(canvas, style == "burl")))
    if style == "parquet":
        boards = herringbone(x + y, x - y, canvas.pick(3, 4, 5), 1)
    elif style == "strips":
        boards = courses(x, y, 2, canvas.randoms(canvas.count(7, 14)))
    else:
        rows = canvas.count(3, 6) if style == "planks" else canvas.count(6, 14)
        boards = courses(x, y, 1, canvas.randoms(rows))
    tone = _boards(canvas, boards)
    joint = smoothstep(-0.001, 0.0045, boards.edge)
    height = 0.001 * joint + 0.0006 * tone
    if style == "slats":
        ridge = np.sqrt(abs(np.cos(TAU / 2 * boards.across / boards.width)))
        height, joint = height + 0.2 * boards.width * ridge, joint * ridge
    return canvas.turn(light(ramp(timber, tone), height, exposure=0.5 + 0.5 * joint))
