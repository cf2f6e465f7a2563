"""Embedded ICC profiles."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
# The many sRGB profiles in the wild round their curves and primaries differently.
_SRGB_TOLERANCE = 2


def transform_to_srgb(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None when the pixels are to be taken as sRGB: no profile, an sRGB one or a broken one."""
    return _transform(profile, mode) if profile else None


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(BytesIO(profile)),
            _SRGB,
            mode,
            "RGB",
            # Little CMS's one-pixel cache is the only state that threads would share.
            flags=ImageCms.Flags.NOCACHE,
        )
    except OSError, ImageCms.PyCMSError:
        return None
    return transform if mode == "CMYK" or _changes_colours(transform, mode) else None


def _changes_colours(transform: ImageCms.ImageCmsTransform, mode: str) -> bool:
    # Saturated colours stay out: the sRGB curve is so steep at 0 that rounding would count.
    levels = np.arange(45, 256, 30, dtype=np.uint8)
    cube = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    probe = Image.fromarray(cube).convert(mode)
    change = np.asarray(transform.apply(probe), np.int16) - np.asarray(probe.convert("RGB"))
    return bool(np.abs(change).max() > _SRGB_TOLERANCE)
