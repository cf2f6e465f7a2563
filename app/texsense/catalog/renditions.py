"""Pictures for browsers. They are derived, so a lost one is simply made again."""

import zlib
from contextlib import suppress
from io import BytesIO

from PIL import Image

from texsense.catalog.browse import Texture
from texsense.catalog.files import read_main_file, rendition_key
from texsense.runtime.failures import is_disk_full
from texsense.runtime.library import Library
from texsense.vision.decoding import decode

THUMBNAIL_SIDE = 384
PREVIEW_SIDE = 2048


def save_rendition(library: Library, digest: str, image: Image.Image, side: int) -> None:
    _keep(library, rendition_key(digest, side), _encode(image, side))


def thumbnail(library: Library, texture: Texture) -> bytes:
    return _rendition(library, texture, THUMBNAIL_SIDE)


def preview(library: Library, texture: Texture) -> tuple[bytes, str]:
    """The picture and its media type: the original itself, where a browser can use it."""
    if texture.plain and max(texture.width, texture.height) <= PREVIEW_SIDE:
        return read_main_file(library, texture.id), f"image/{texture.format}"
    return _rendition(library, texture, PREVIEW_SIDE), "image/jpeg"


def _rendition(library: Library, texture: Texture, side: int) -> bytes:
    key = rendition_key(texture.digest, side)
    with suppress(FileNotFoundError):
        if whole := _if_whole(library.store.read(key)):
            return whole
    jpeg = _encode(decode(read_main_file(library, texture.id), min_side=side).image, side)
    try:
        _keep(library, key, jpeg)
    except OSError as error:
        if not is_disk_full(error):
            raise
    return jpeg


def _encode(image: Image.Image, side: int) -> bytes:
    scale = side / max(image.size)
    if scale < 1:
        size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
        image = image.resize(size, Image.Resampling.BICUBIC)
    file = BytesIO()
    # Without the original's metadata, which can say where a photo was taken.
    image.save(file, "JPEG", quality=85 if side == THUMBNAIL_SIDE else 92, comment=b"")
    return file.getvalue()


def _keep(library: Library, key: str, jpeg: bytes) -> None:
    """With a checksum, since a power cut can damage a derived file."""
    library.store.write(key, jpeg + zlib.crc32(jpeg).to_bytes(4), derived=True)


def _if_whole(stored: bytes) -> bytes | None:
    if zlib.crc32(jpeg := stored[:-4]).to_bytes(4) == stored[-4:]:
        return jpeg
    # The first release stored no checksum.
    return stored if stored.startswith(b"\xff\xd8") and stored.endswith(b"\xff\xd9") else None
