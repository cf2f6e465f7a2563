"""The one image decoder: a file's bytes in, an upright 8-bit sRGB picture out."""

from texsense.vision.decoding.decoder import Picture, decode
from texsense.vision.decoding.formats import looks_like_image
from texsense.vision.decoding.refusals import MAX_PIXELS, UnreadableImage

__all__ = ["MAX_PIXELS", "Picture", "UnreadableImage", "decode", "looks_like_image"]
