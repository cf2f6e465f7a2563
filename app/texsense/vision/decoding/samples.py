"""Brings samples of any depth to 8 bits, by the rules in docs/image-formats.md."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from texsense.vision.decoding import primaries
from texsense.vision.decoding.raster import Raster

Plane = NDArray[Any]
Floats = NDArray[np.float32]

_STRIP_PIXELS = 2**17
_SURVEY_PIXELS = 2**18
_CAMERA_DEPTHS = (8, 10, 12)
# Elevation data marks its gaps with the largest float.
_NO_DATA = 1e30
# Filters and lossy compression overshoot 0..1 a little.
_OVERSHOOT = 0.05


@dataclass(frozen=True)
class Samples:
    colour: list[Plane]
    """One plane for grey, three for RGB or four for CMYK. Views serve, so nothing is copied."""
    alpha: Plane | None = None
    bits: int | None = None
    """The depth of integers that don't fill their type."""
    profile: bytes | None = None
    premultiplied: bool = False
    white_matte: bool = False
    inverted: bool = False
    linear: bool = False
    to_srgb_primaries: Floats | None = None


@dataclass(frozen=True)
class _Levels:
    black: float
    white: float
    is_light: bool = True
    """False for heights and other data, which take no colour conversion."""


def to_raster(samples: Samples) -> Raster:
    if samples.profile and primaries.is_linear(samples.profile, len(samples.colour)):
        # Linear light would lose its shadows in 8 bits, so the profile can't wait until then.
        matrix = primaries.from_profile(samples.profile)
        image = _to_8_bit(replace(samples, linear=True, to_srgb_primaries=matrix))
        return Raster(image, image.size)
    image = _to_8_bit(samples)
    return Raster(image, image.size, None if samples.linear else samples.profile)


def _to_8_bit(samples: Samples) -> Image.Image:
    """Works strip by strip, so that a large image needs no full-size temporaries."""
    height, width = samples.colour[0].shape
    mode = {1: "L", 3: "RGB", 4: "CMYK"}[len(samples.colour)]
    if samples.alpha is not None:
        mode += "A"
    image = Image.new(mode, (width, height), None)
    rows = max(1, _STRIP_PIXELS // width)
    with np.errstate(all="ignore"):
        levels = _levels(samples)
        for top in range(0, height, rows):
            bands = _strip(samples, slice(top, top + rows), levels)
            image.paste(Image.merge(mode, [Image.fromarray(band) for band in bands]), (0, top))
    return image


def _strip(samples: Samples, rows: slice, levels: _Levels) -> list[Plane]:
    stored = [plane[rows] for plane in samples.colour]
    alpha = [] if samples.alpha is None else [samples.alpha[rows]]
    matted = alpha and (samples.premultiplied or samples.white_matte)
    altered = samples.inverted or samples.linear or matted
    if stored[0].dtype == np.uint8 and levels.white == 255 and not altered:
        return stored + alpha

    values = np.stack(stored, dtype=np.float32)
    values -= levels.black
    values /= levels.white - levels.black
    if alpha:
        opacity = _clip(np.divide(alpha[0], _nominal_white(samples), dtype=np.float32))
        alpha = [_quantize(opacity.copy())]
        if samples.white_matte:
            values -= 1 - opacity
        if matted:
            values /= opacity
    if samples.to_srgb_primaries is not None and levels.is_light:
        values = np.einsum("ij,jyx->iyx", samples.to_srgb_primaries, np.nan_to_num(values))
    values = _clip(values)
    if samples.inverted:
        values = 1 - values
    if samples.linear and levels.is_light:
        values = np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055)
    return [*_quantize(values), *alpha]


def _clip(values: Floats) -> Floats:
    """Unlike `np.clip`, turns NaN to 0."""
    np.fmax(values, 0, out=values)
    np.minimum(values, 1, out=values)
    return values


def _quantize(values: Floats) -> Plane:
    values *= 255
    values += 0.5
    return values.astype(np.uint8)


def _nominal_white(samples: Samples) -> int:
    dtype = samples.colour[0].dtype
    if dtype.kind in "fb":
        return 1
    return int(2**samples.bits - 1 if samples.bits and dtype.kind == "u" else np.iinfo(dtype).max)


def _levels(samples: Samples) -> _Levels:
    dtype = samples.colour[0].dtype
    nominal = _Levels(0, _nominal_white(samples))
    if dtype.kind == "f":
        return _float_levels(_survey(samples))
    if dtype.kind in "ub" and (nominal.white < 65535 or samples.profile):
        return nominal
    if len(samples.colour) == 4:
        return nominal

    visible = True if samples.alpha is None else samples.alpha > 0
    highest = max(int(plane.max(where=visible, initial=0)) for plane in samples.colour)
    survey = _survey(samples)
    if survey.size == 0:
        return nominal
    if survey.min() < 0 or 2**16 <= highest < 2**24:
        return _stretched(float(survey.min()), float(survey.max()))
    if highest >= 2**24:
        return nominal
    # Multiples of 257 are what an 8-bit image becomes in 16 bits, however dark it is.
    if (survey % 257).any():
        for bits in _CAMERA_DEPTHS:
            if highest < 2**bits:
                return _Levels(0, 2**bits - 1)
    return _Levels(0, min(65535, nominal.white))


def _float_levels(survey: NDArray[np.float64]) -> _Levels:
    if survey.size == 0:
        return _Levels(0, 1)
    low, high = (float(level) for level in np.percentile(survey, [1, 99]))
    if low >= -_OVERSHOOT * high and high <= 1 + _OVERSHOOT:
        return _Levels(0, 1)
    if low >= 0 and 16 < survey.max() <= 255 and (survey == survey.round()).all():
        return _Levels(0, 255, is_light=False)
    if (survey == survey[0]).all() or low < -high / 2:
        return _stretched(*(float(level) for level in np.percentile(survey, [0.1, 99.9])))
    return _Levels(0, max(1, high))


def _stretched(low: float, high: float) -> _Levels:
    margin = 0 if high > low else max(1, abs(low))
    return _Levels(low - margin, high + margin, is_light=False)


def _survey(samples: Samples) -> NDArray[np.float64]:
    """The visible, finite pixels among an even spread of them, one row a channel."""
    height, width = samples.colour[0].shape
    step = max(1, height * width // _SURVEY_PIXELS)
    while math.gcd(step, width) > 1:  # Else only some columns would ever be met.
        step += 1
    spots = np.divmod(np.arange(0, height * width, step), width)
    survey = np.stack([plane[spots] for plane in samples.colour], dtype=np.float64)
    counted = (np.abs(survey) < _NO_DATA).all(axis=0)
    if samples.alpha is not None:
        counted &= samples.alpha[spots] > 0
    return survey[:, counted]
