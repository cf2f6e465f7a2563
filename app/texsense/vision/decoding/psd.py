"""The flattened image at the end of a Photoshop file.

Pillow reads only 8 bits, and takes any fourth channel, even a saved selection, for transparency.
"""

import os
import struct
from typing import Any, BinaryIO

import imagecodecs
import numpy as np

from texsense.vision.decoding import refusals
from texsense.vision.decoding.raster import Raster, Request
from texsense.vision.decoding.samples import Plane, Samples, to_raster

_GREY, _RGB, _CMYK, _DUOTONE = 1, 3, 4, 8
_COLOUR_PLANES = {_GREY: 1, _RGB: 3, _CMYK: 4, _DUOTONE: 1}
_TYPES = {8: "u1", 16: ">u2", 32: ">f4"}
_RAW, _PACKBITS = 0, 1
_PROFILE, _VERSION_INFO = 1039, 1057
_TRANSPARENCY_KEYS = (b"Mtrn", b"Mt16", b"Mt32")
_LAYER_KEYS = (b"Layr", b"Lr16", b"Lr32")


def read(request: Request) -> Raster:
    stream = request.stream
    version, channels, height, width, depth, mode = _unpack(stream, ">4xH6xHIIHH")
    request.admit(width * height)
    if mode not in _COLOUR_PLANES or depth not in _TYPES:
        raise refusals.unsupported("PSD in a mode other than grey, RGB or CMYK")
    large = version == 2
    stream.seek(_section_end(stream, ">I"))
    resources = _read_resources(stream)
    if resources.get(_VERSION_INFO, b"")[4:5] == b"\x00":
        raise refusals.unsupported(
            "PSD without a flattened image", "Save it with Maximize Compatibility on."
        )
    count = _COLOUR_PLANES[mode]
    has_alpha = _has_transparency(stream, large) and channels > count and mode != _CMYK

    shape = (count + has_alpha, height, width)
    planes = list(_read_planes(stream, shape, np.dtype(_TYPES[depth]), channels, large))
    samples = Samples(
        planes[:count],
        planes[count] if has_alpha else None,
        profile=resources.get(_PROFILE),
        white_matte=True,
        inverted=mode == _CMYK,
        linear=depth == 32,
    )
    return to_raster(samples)


def _unpack(stream: BinaryIO, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))


def _section_end(stream: BinaryIO, length_layout: str) -> int:
    length: int = _unpack(stream, length_layout)[0]
    return stream.tell() + length


def _read_resources(stream: BinaryIO) -> dict[int, bytes]:
    resources = {}
    end = _section_end(stream, ">I")
    while stream.tell() < end:
        number, name_length = _unpack(stream, ">4xHB")
        stream.seek(name_length | 1, os.SEEK_CUR)
        (length,) = _unpack(stream, ">I")
        following = stream.tell() + length + length % 2
        if number in (_PROFILE, _VERSION_INFO):
            resources[number] = stream.read(length)
        stream.seek(following)
    stream.seek(end)
    return resources


def _has_transparency(stream: BinaryIO, large: bool) -> bool:
    """Passes over the layers. A negative count of them marks the first extra channel as alpha."""
    length_layout = ">Q" if large else ">I"
    end = _section_end(stream, length_layout)
    found = False
    if stream.tell() < end:
        layers_end = _section_end(stream, length_layout)
        found = stream.tell() < layers_end and _unpack(stream, ">h")[0] < 0
        stream.seek(layers_end)
    if stream.tell() + 4 <= end:
        stream.seek(_section_end(stream, ">I"))
    # Deeper files keep their layers, and the mark, in the blocks that follow.
    while not found and stream.tell() + 12 <= end:
        signature, key = _unpack(stream, ">4s4s")
        if signature not in (b"8BIM", b"8B64"):
            break
        block_end = _section_end(stream, length_layout if key in _LAYER_KEYS else ">I")
        padding = (stream.tell() - block_end) % 4
        found = key in _TRANSPARENCY_KEYS or (key in _LAYER_KEYS and _unpack(stream, ">h")[0] < 0)
        stream.seek(block_end + padding)
    stream.seek(end)
    return found


def _read_planes(
    stream: BinaryIO, shape: tuple[int, int, int], dtype: np.dtype[Any], channels: int, large: bool
) -> Plane:
    (compression,) = _unpack(stream, ">H")
    if compression not in (_RAW, _PACKBITS):
        raise refusals.unsupported("PSD with a ZIP-compressed flattened image")
    count, height, width = shape
    planes = np.empty(shape, dtype)
    sizes = [height * width * dtype.itemsize] * count
    if compression == _PACKBITS:
        size_type = np.dtype(">u4" if large else ">u2")
        row_sizes = np.frombuffer(stream.read(channels * height * size_type.itemsize), size_type)
        sizes = row_sizes.reshape(channels, height)[:count].sum(axis=1).tolist()
    for plane, size in zip(planes, sizes, strict=True):
        stored = stream.read(min(size, 2 * plane.nbytes))
        data = imagecodecs.packbits_decode(stored) if compression == _PACKBITS else stored
        plane[:] = np.frombuffer(data, dtype).reshape(height, width)
    return planes
