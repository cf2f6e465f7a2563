"""Pictures for browsers. They are derived, so a lost one is simply made again."""

from io import BytesIO

from PIL import Image

from texsense.catalog.browse import Texture
from texsense.catalog.files import read_main_file, rendition_key
from texsense.runtime.library import Library
from texsense.vision.decoding import decode

THUMBNAIL_SIDE = 384
PREVIEW_SIDE = 2048


def save_rendition(library: Library, digest: str, image: Image.Image, side: int) -> bytes:
    scale = side / max(image.size)
    if scale < 1:
        size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
        image = image.resize(size, Image.Resampling.BICUBIC)
    file = BytesIO()
    # Without the original's metadata, which can say where a photo was taken.
    image.save(file, "JPEG", quality=85 if side == THUMBNAIL_SIDE else 92, comment=b"")
    library.store.write(rendition_key(digest, side), file.getvalue(), derived=True)
    return file.getvalue()


def thumbnail(library: Library, texture: Texture) -> bytes:
    return _rendition(library, texture, THUMBNAIL_SIDE)


def preview(library: Library, texture: Texture) -> tuple[bytes, str]:
    """The picture and its media type: the original itself, where a browser can use it."""
    if texture.plain and max(texture.width, texture.height) <= PREVIEW_SIDE:
        return read_main_file(library, texture.id), f"image/{texture.format}"
    return _rendition(library, texture, PREVIEW_SIDE), "image/jpeg"


def _rendition(library: Library, texture: Texture, side: int) -> bytes:
    key = rendition_key(texture.digest, side)
    if library.store.exists(key) and (stored := library.store.read(key)):
        return stored
    image = decode(read_main_file(library, texture.id), min_side=side).image
    return save_rendition(library, texture.digest, image, side)
