import threading
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from texsense.vision.decoding import formats, refusals
from texsense.vision.decoding.profiles import transform_to_srgb
from texsense.vision.decoding.raster import Raster, Request
from texsense.vision.decoding.refusals import UnreadableImage

BACKDROP = (128, 128, 128)

# Modules by format, loaded on first use because their libraries are slow to import.
_READERS = {"tiff": "tiff", "exr": "exr", "psd": "psd", "heic": "heic"}

_LARGE_PIXELS = 2 * 4096**2
_one_large_image = threading.Lock()

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    """8-bit sRGB, upright and loaded. Smaller than `width` by `height` if it was reduced."""
    width: int
    height: int
    format: str
    plain: bool
    """A browser would show the file's own bytes just as `image` shows them."""


def decode(source: bytes | Path | BinaryIO, *, min_side: int | None = None) -> Picture:
    """With `min_side`, the image may be reduced as long as its shorter side stays that long.

    A stream is read from its start and left open. Every failure is an `UnreadableImage`.
    """
    with ExitStack() as held:
        try:
            stream = _open(source, held)
            head = stream.read(formats.HEAD_SIZE)
            stream.seek(0)
        except Exception as error:  # An archive's stream has errors of its own.
            cause = f"The file can't be read: {getattr(error, 'strerror', None) or error}."
            raise UnreadableImage(cause, field="file") from error
        file_format = formats.identify(head)
        reader = import_module(f"{__package__}.{_READERS.get(file_format, 'common')}")

        def admit(pixels: int) -> None:
            if pixels > refusals.MAX_PIXELS:
                raise refusals.over_the_limit()
            if pixels <= 0:
                raise refusals.damaged(file_format)
            if pixels > _LARGE_PIXELS:
                held.enter_context(_one_large_image)

        try:
            raster = reader.read(Request(stream, file_format, min_side, admit))
            return _develop(raster, file_format, min_side)
        except UnreadableImage:
            raise
        except Image.DecompressionBombError as error:
            raise refusals.over_the_limit() from error
        except MemoryError as error:
            cause = "There is not enough memory to decode the image."
            raise UnreadableImage(cause, field="file", mend="Scale it down.") from error
        except Exception as error:  # Codecs meet bad bytes with exceptions of every class.
            raise refusals.damaged(file_format) from error


def _open(source: bytes | Path | BinaryIO, held: ExitStack) -> BinaryIO:
    if isinstance(source, bytes):
        return BytesIO(source)
    if isinstance(source, Path):
        return held.enter_context(source.open("rb"))
    if not source.seekable():
        return BytesIO(source.read())
    source.seek(0)
    return source


def _develop(raster: Raster, file_format: str, min_side: int | None) -> Picture:
    image = raster.image
    has_alpha = image.mode in ("LA", "RGBA")
    colour_mode = image.mode.removesuffix("A")
    transform = transform_to_srgb(raster.profile, colour_mode)

    def in_srgb(colours: Image.Image) -> Image.Image:
        if transform:
            return transform.apply(_in_mode(colours, colour_mode))
        return colours

    if has_alpha:
        flat = Image.new("RGB", image.size, BACKDROP)
        flat.paste(in_srgb(image), mask=image)
        image = _reduce(flat, min_side)
    else:
        image = _in_mode(in_srgb(_reduce(image, min_side)), "RGB")
    turn = _UPRIGHT.get(raster.orientation)
    if turn is not None:
        image = image.transpose(turn)
    # Frees the pixels from their file's plugin. `copy` would double the time for a JPEG.
    image = image._new(image.im)
    # Whoever saves the image must not write the source's profile or orientation with it.
    image.info = {}

    width, height = raster.size[::-1] if raster.orientation in _SIDEWAYS else raster.size
    plain = raster.browser_ready and not has_alpha and transform is None and turn is None
    return Picture(image, width, height, file_format, plain)


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    return image if image.mode == mode else image.convert(mode)


def _reduce(image: Image.Image, min_side: int | None) -> Image.Image:
    factor = min(image.size) // min_side if min_side else 1
    return image.reduce(factor) if factor > 1 else image
