"""Matrices that take linear light from other primaries to those of sRGB."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from texsense.vision.decoding.profiles import transform_to_srgb

_SRGB_CHROMATICITIES = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290)
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_LINEAR_HALF_IN_SRGB = 188


def from_chromaticities(chromaticities: Sequence[float]) -> NDArray[np.float32] | None:
    """From the x and y of red, green, blue and white. None where they make no colour space."""
    try:
        matrix = np.linalg.solve(_to_cones(_SRGB_CHROMATICITIES), _to_cones(chromaticities))
    except np.linalg.LinAlgError:
        return None
    return matrix.astype(np.float32) if np.isfinite(matrix).all() else None


def _to_cones(chromaticities: Sequence[float]) -> NDArray[np.float64]:
    """Cone responses relative to the space's own white, so that white stays white."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    cones = _BRADFORD @ np.stack([x, y, 1 - x - y])
    primaries, white = cones[:, :3], cones[:, 3]
    return np.asarray(primaries * np.linalg.solve(primaries, white) / white[:, None])


def is_linear(profile: bytes | None, planes: int) -> bool:
    mode = "L" if planes == 1 else "RGB"
    transform = transform_to_srgb(profile, mode)
    if transform is None:
        return False
    half = transform.apply(Image.new("L", (1, 1), 128).convert(mode))
    return bool(abs(np.asarray(half).mean() - _LINEAR_HALF_IN_SRGB) <= 2)


def from_profile(profile: bytes) -> NDArray[np.float32] | None:
    """None for a profile without primaries, such as a grey one."""
    source = _colorants(ImageCms.ImageCmsProfile(BytesIO(profile)).profile)
    target = _colorants(ImageCms.createProfile("sRGB"))
    if source is None or target is None:
        return None
    return np.linalg.solve(target, source).astype(np.float32)


def _colorants(profile: Any) -> NDArray[np.float64] | None:
    red, green, blue = profile.red_colorant, profile.green_colorant, profile.blue_colorant
    return np.array([red[0], green[0], blue[0]]).T if red and green and blue else None
