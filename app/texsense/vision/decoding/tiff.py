import logging
import math
from dataclasses import replace
from typing import Any

import numpy as np
import tifffile
from PIL import Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from texsense.vision.decoding import refusals
from texsense.vision.decoding.raster import Raster, Request
from texsense.vision.decoding.samples import Plane, Samples, to_raster

logging.getLogger("tifffile").setLevel(logging.CRITICAL)
logging.getLogger("imagecodecs").setLevel(logging.CRITICAL)

_COLOUR_PLANES: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
_JPEG_COMPRESSIONS = (tifffile.COMPRESSION.JPEG, tifffile.COMPRESSION.OJPEG)


def read(request: Request) -> Raster:
    with tifffile.TiffFile(request.stream, name="image.tif") as file:
        page = file.pages.first
        _check(page, file.filehandle.size)
        # Extra channels, depth and outsize tiles take memory just as pixels do.
        samples = max(page.size, math.prod(page.chunks))
        request.admit(max(page.imagewidth * page.imagelength, samples // 4))
        pixels = page.asarray(squeeze=False, maxworkers=1)
        planes = [plane for group in pixels[:, 0] for plane in group.transpose(2, 0, 1)]
        profile = page.iccprofile if isinstance(page.iccprofile, bytes) else None
        orientation = int(page.tags.valueof("Orientation", 1))
        return replace(_interpret(page, planes, profile), orientation=orientation)


def _check(page: Any, file_size: int) -> None:
    # Raw files are TIFFs whose first page is a mere preview.
    if page.is_dng or (page.is_reduced and page.subifds):
        raise refusals.unsupported("Camera raw")
    if page.photometric not in _COLOUR_PLANES:
        space = getattr(page.photometric, "name", "unknown")
        raise refusals.unsupported(f"TIFF with {space} colour")
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        raise refusals.unsupported(f"TIFF with compression {int(page.compression)}")
    if page.dtype is None or page.dtype.kind == "c":
        raise refusals.unsupported("TIFF with this kind of sample")
    if page.imagewidth * page.imagelength > refusals.MAX_PIXELS:
        raise refusals.over_the_limit()
    # tifffile fills what is missing with black.
    ends = [sum(span) for span in zip(page.dataoffsets, page.databytecounts, strict=True)]
    if max(ends) > file_size or len(ends) < math.prod(page.chunked):
        raise refusals.damaged("tiff")


def _interpret(page: Any, planes: list[Plane], profile: bytes | None) -> Raster:
    count = _COLOUR_PLANES[page.photometric]
    if page.photometric == PHOTOMETRIC.MINISBLACK and page.extrasamples == (0, 0):
        count = 3  # Scientific programs often label RGB as grey with two extra channels.
    colour = planes[:count]
    if page.photometric == PHOTOMETRIC.PALETTE:
        image = _from_palette(colour[0], page.colormap)
        return Raster(image, image.size, profile)
    if page.photometric == PHOTOMETRIC.YCBCR and page.compression not in _JPEG_COMPRESSIONS:
        image = Image.merge("YCbCr", [Image.fromarray(plane) for plane in colour])
        return Raster(image.convert("RGB"), image.size, profile)

    # An unspecified extra channel is a saved selection or a mask, not transparency.
    kind = page.extrasamples[0] if page.extrasamples else EXTRASAMPLE.UNSPECIFIED
    has_alpha = kind != EXTRASAMPLE.UNSPECIFIED and count < 4
    samples = Samples(
        colour,
        planes[count] if has_alpha else None,
        bits=page.bitspersample,
        profile=profile,
        premultiplied=kind == EXTRASAMPLE.ASSOCALPHA,
        inverted=page.photometric == PHOTOMETRIC.MINISWHITE,
    )
    return to_raster(samples)


def _from_palette(indices: Plane, colour_map: Plane) -> Image.Image:
    # The standard asks for 16-bit entries, but some programs write 8-bit ones.
    entries = (colour_map >> 8 if colour_map.max() > 255 else colour_map).astype(np.uint8)
    numbers = indices.view(np.uint8) if indices.dtype == bool else indices
    return Image.merge("RGB", [Image.fromarray(channel[numbers]) for channel in entries])
