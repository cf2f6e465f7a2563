"""JPEG, PNG, WebP, AVIF, BMP, TGA and GIF, which Pillow reads."""

import logging
import warnings
from dataclasses import replace

from PIL import ExifTags, Image
lazy import imagecodecs

from texsense.vision.decoding.raster import Raster, Request
from texsense.vision.decoding.refusals import MAX_PIXELS
from texsense.vision.decoding.samples import Samples, to_raster

# Pillow's own limit would refuse a 16K texture.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Once for the process, since `catch_warnings` is not safe among threads.
warnings.filterwarnings("ignore", module=r"PIL\.")
logging.getLogger("imagecodecs").setLevel(logging.CRITICAL)

_PNG_DEPTH_OFFSET = 24
_SRGB_GAMMA = 1 / 2.2


def read(request: Request) -> Raster:
    request.stream.seek(_PNG_DEPTH_OFFSET)
    deep = request.format == "png" and request.stream.read(1) == b"\x10"
    file = Image.open(request.stream, formats=[request.format])
    size = file.size
    request.admit(file.width * file.height)
    profile = file.info.get("icc_profile")
    if deep:
        return replace(_read_16_bit_png(request, profile), orientation=_orientation(file.info))

    if request.min_side:
        file.draft(None, (request.min_side, request.min_side))
    file.load()
    image = _without_palette(file)
    if image.mode in ("LA", "RGBA"):
        image = _without_idle_alpha(image, zero_is_idle=request.format in ("bmp", "tga"))
    ready = request.format in ("jpeg", "png", "webp") and _is_browser_ready(file)
    return Raster(image, size, profile, _orientation(file.info), ready)


def _read_16_bit_png(request: Request, profile: bytes | None) -> Raster:
    """Pillow keeps only the high byte of 16-bit colour, which would lose 12-bit data."""
    request.stream.seek(0)
    pixels = imagecodecs.png_decode(request.stream.read())
    planes = list(pixels.reshape(*pixels.shape[:2], -1).transpose(2, 0, 1))
    alpha = planes.pop() if len(planes) in (2, 4) else None
    return to_raster(Samples(planes, alpha, profile=profile))


def _without_palette(file: Image.Image) -> Image.Image:
    if file.has_transparency_data:
        mode = "LA" if file.mode in ("L", "LA") else "RGBA"
    else:
        mode = {"1": "L", "P": "RGB"}.get(file.mode, file.mode)
    return file if file.mode == mode else file.convert(mode)


def _without_idle_alpha(image: Image.Image, *, zero_is_idle: bool) -> Image.Image:
    extrema = image.getchannel("A").getextrema()
    if extrema == (255, 255) or (zero_is_idle and extrema == (0, 0)):
        return image.convert(image.mode.removesuffix("A"))
    return image


def _is_browser_ready(file: Image.Image) -> bool:
    # Browsers obey a PNG's gamma, which we take for the leftover that it usually is.
    usual_gamma = abs(file.info.get("gamma", _SRGB_GAMMA) - _SRGB_GAMMA) < 0.001
    return file.mode in ("L", "RGB") and usual_gamma and not getattr(file, "is_animated", False)


def _orientation(info: dict[str | tuple[int, int], object]) -> int:
    """From EXIF alone, as in browsers: Pillow's `getexif` would also obey a stale XMP copy."""
    block = info.get("exif")
    if not isinstance(block, bytes):
        return 1
    exif = Image.Exif()
    try:
        exif.load(block)
        return int(exif.get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken metadata is no reason to refuse sound pixels.
        return 1
