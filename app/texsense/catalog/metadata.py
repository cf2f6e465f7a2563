"""Takes out of a file what can say who made a photo, where and when. Its pixels stay the same."""

import re
from collections.abc import Iterator

# Within compressed data, 0xFF is followed by zero or by the number of a restart.
_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_JPEG_END = b"\xff\xd9"
# Comments and the segments of applications. Two of these say how colours are coded.
_JPEG_NOTES = {0xFE, *range(0xE0, 0xF0)}
_JPEG_CODING = {(0xE0, b"JFIF\0"), (0xEE, b"Adobe")}
_PNG_PIXELS = {b"IHDR", b"PLTE", b"IDAT", b"IEND"}
_WEBP_PIXELS = (b"VP8 ", b"VP8L")


def without_metadata(content: bytes, format: str) -> bytes:
    """For a plain picture, which needs no profile, orientation or alpha to look right."""
    return b"".join({"jpeg": _jpeg, "png": _png, "webp": _webp}[format](content))


def _jpeg(content: bytes) -> Iterator[bytes]:
    """It stops at the end mark: phones put videos and more photos after it."""
    at = 0
    while marker := _JPEG_MARKER.search(content, at):
        start = marker.start()
        yield content[at:start]
        if marker[0] == _JPEG_END:
            break
        at = start + 2 + max(2, int.from_bytes(content[start + 2 : start + 4]))
        kind, name = marker[0][1], content[start + 4 : start + 9]
        if kind not in _JPEG_NOTES or (kind, name) in _JPEG_CODING:
            yield content[start:at]
    else:
        yield content[at:]
    yield _JPEG_END


def _png(content: bytes) -> Iterator[bytes]:
    yield content[: (at := 8)]
    kind = b""
    while at < len(content) and kind != b"IEND":
        kind, end = content[at + 4 : at + 8], at + 12 + int.from_bytes(content[at : at + 4])
        if kind in _PNG_PIXELS:
            yield content[at:end]
        at = end


def _webp(content: bytes) -> Iterator[bytes]:
    at = 12
    while at < len(content):
        size = int.from_bytes(content[at + 4 : at + 8], "little")
        end = at + 8 + size + size % 2
        if content.startswith(_WEBP_PIXELS, at):
            yield b"RIFF" + (4 + end - at).to_bytes(4, "little") + b"WEBP" + content[at:end]
            return
        at = end
