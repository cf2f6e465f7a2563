"""Colour and light. Images are three planes of 0..1, which is quicker than interleaved pixels."""

import numpy as np

from texsense.vision.procedural.fields import Field, Index, saturate

_RAMP_STEPS = 512
# Unit vectors: a lamp at the upper left, and halfway between that lamp and the eye.
_LAMP = (-0.42, -0.55, 0.72)
_HALFWAY = (-0.226, -0.297, 0.928)


def colours(palette: str) -> Field:
    """Hex colours, separated by spaces, as a stack of one-pixel images."""
    channels = np.frombuffer(bytes.fromhex(palette), np.uint8).astype(np.float32)
    return channels.reshape(-1, 3, 1, 1) / 255


def paint(swatches: Field, index: Index) -> Field:
    return swatches.reshape(-1, 3).T.take(index, axis=1)


def blend(palette: Field, positions: Field) -> Field:
    """Swatches from along a palette, which runs from 0 to 1."""
    stops = np.linspace(0, 1, len(palette))
    channels = [np.interp(positions, stops, channel) for channel in palette.reshape(-1, 3).T]
    return np.stack(channels, axis=-1).astype(np.float32)


def ramp(palette: Field, tone: Field) -> Field:
    steps = blend(palette, np.linspace(0, 1, _RAMP_STEPS))
    return paint(steps, (saturate(tone) * (_RAMP_STEPS - 1)).astype(np.int32))


def light(albedo: Field, height: Field, *, gloss: float = 0, exposure: Field | float = 1) -> Field:
    """Shade a surface, with flat ground keeping its colour. Height is in tile widths."""
    per_pixel = len(height) / 2
    nx = (np.roll(height, 1, 1) - np.roll(height, -1, 1)) * per_pixel
    ny = (np.roll(height, 1, 0) - np.roll(height, -1, 0)) * per_pixel
    nz = 1 / np.sqrt(1 + nx * nx + ny * ny)

    def facing(direction: tuple[float, float, float]) -> Field:
        return saturate((nx * direction[0] + ny * direction[1] + direction[2]) * nz)

    lit: Field = albedo * ((0.45 + 0.55 / _LAMP[2] * facing(_LAMP)) * exposure)
    if gloss:
        highlight = np.maximum(facing(_HALFWAY), 0.5)
        for _ in range(5):
            highlight *= highlight
        lit += highlight * (gloss * exposure)
    return lit
