"""Tells a file's format from its first bytes."""

import re
import struct
from pathlib import PurePath

from texsense.vision.decoding.refusals import UnreadableImage, unsupported

HEAD_SIZE = 64


def _compile(signatures: dict[str, bytes]) -> dict[str, re.Pattern[bytes]]:
    return {name: re.compile(pattern, re.DOTALL) for name, pattern in signatures.items()}


_READABLE = _compile(
    {
        "jpeg": rb"\xff\xd8\xff",
        "png": rb"\x89PNG\r\n\x1a\n",
        "webp": rb"RIFF....WEBP",
        "tiff": rb"II[*+]\x00|MM\x00[*+]",
        # Either may name itself only among the compatible brands, after the generic `mif1`.
        "avif": rb"....ftyp(....)*avi[fs]",
        "heic": rb"....ftyp(hei[cxms]|hev[cxms]|mif1|msf1)",
        "gif": rb"GIF8[79]a",
        "bmp": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00",
        "exr": rb"\x76\x2f\x31\x01",
        "psd": rb"8BPS\x00[\x01\x02]",
    }
)

# Images that we can't read, so that an import names them and doesn't pass over them in silence.
_UNREADABLE = _compile(
    {
        "DDS": rb"DDS \x7c",
        "KTX": rb"\xabKTX ",
        "Radiance HDR": rb"#\?(RADIANCE|RGBE)",
        "JPEG 2000": rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51",
        "JPEG XL": rb"\x00\x00\x00\x0cJXL |\xff\x0a",
        "Netpbm": rb"P[1-6fF]\s+[#\d]",
        "GIMP XCF": rb"gimp xcf ",
        "PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
        "Camera raw": rb"....ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|IIU\x00",
    }
)

_SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".mpo", ".png", ".webp", ".tif", ".tiff", ".avif", ".heic"),
    *(".heif", ".gif", ".bmp", ".tga", ".exr", ".psd", ".psb"),
}

_TGA_HEADER = struct.Struct("<xBB4xB4xHHBB")
_TGA_DEPTHS = {1: (8,), 2: (16, 24, 32), 3: (8, 16)}
_TGA_RUN_LENGTH = 8


def looks_like_image(head: bytes, name: str) -> bool:
    """Whether a file is worth decoding, from its first 64 bytes and its name.

    A file that only claims to be an image counts, so that `decode` can say what is wrong with it.
    """
    return (
        PurePath(name).suffix.lower() in _SUFFIXES
        or _match(_READABLE, head) is not None
        or _match(_UNREADABLE, head) is not None
        or _is_tga(head)
    )


def identify(head: bytes) -> str:
    if file_format := _match(_READABLE, head):
        return file_format
    if kind := _match(_UNREADABLE, head):
        raise unsupported(kind)
    if _is_tga(head):
        return "tga"
    if not head:
        raise UnreadableImage("The file is empty.", field="file", mend="Copy or export it again.")
    raise UnreadableImage(
        "The file is not an image.",
        field="file",
        mend="Use JPEG, PNG, TIFF, WebP, HEIC, AVIF, BMP, TGA, GIF, EXR or PSD.",
    )


def _match(signatures: dict[str, re.Pattern[bytes]], head: bytes) -> str | None:
    head = head[:HEAD_SIZE]
    return next((name for name, pattern in signatures.items() if pattern.match(head)), None)


def _is_tga(head: bytes) -> bool:
    """TGA has no magic number, so every field of the header must make sense."""
    if len(head) < _TGA_HEADER.size:
        return False
    mapped, kind, map_depth, width, height, depth, flags = _TGA_HEADER.unpack_from(head)
    kind &= ~_TGA_RUN_LENGTH
    return (
        depth in _TGA_DEPTHS.get(kind, ())
        and (map_depth in (16, 24, 32) if mapped == 1 else mapped == 0 and kind != 1)
        and min(width, height) > 0
        and flags & 0xC0 == 0
    )
