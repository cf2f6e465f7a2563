"""What the reader of each format is given, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from PIL import Image


@dataclass(frozen=True)
class Request:
    stream: BinaryIO
    format: str
    min_side: int | None
    admit: Callable[[int], None]
    """Takes the header's pixel count before any decoding. It may refuse, or wait its turn."""


@dataclass(frozen=True)
class Raster:
    image: Image.Image
    """Loaded, in mode L, LA, RGB, RGBA or CMYK, with straight alpha. It may be reduced."""
    size: tuple[int, int]
    """The full size as stored, before turning upright."""
    profile: bytes | None = None
    orientation: int = 1
    browser_ready: bool = False
    """The format, depth and frame count are ones that every browser shows as we do."""
