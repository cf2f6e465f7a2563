"""A zip that is made as it is read, with names that any system can unpack."""

import re
import time
import unicodedata
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from io import BufferedReader, BytesIO, RawIOBase
from itertools import count
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import ZipFile, ZipInfo

# A name in the zip, the file, which is closed once packed, and its size.
Member = tuple[str, IO[bytes], int]

_CHUNK = 1024 * 1024
# File systems stop at 255 bytes. This leaves room for an extension and a number.
_STEM_BYTES = 200
_REFUSED = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]|^[. ]|[. ]\Z')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|\Z)", re.IGNORECASE)


def safe_name(stem: str, extension: str = "") -> str:
    """One visible file or folder, on Windows too."""
    stem = stem.encode()[:_STEM_BYTES].decode(errors="ignore")
    name = _REFUSED.sub("_", stem + extension) or "_"
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


class Names:
    """Gives out the names of one folder. They differ even where letter case doesn't count."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))

    def for_file(self, path: str) -> str:
        file = PurePosixPath(path)
        is_extension = re.fullmatch(r"\.\w{1,8}", file.suffix)
        return self.free(file.stem, file.suffix) if is_extension else self.free(file.name)

    def free(self, stem: str, extension: str = "") -> str:
        name = wanted = safe_name(stem, extension)
        while _folded(name) in self._taken:
            number = next(self._numbers[_folded(wanted)])
            name = safe_name(stem, f" ({number}){extension}")
        self._taken.add(_folded(name))
        return name


def streamed_zip(members: Iterable[Member]) -> IO[bytes]:
    """Not compressed, since images mostly are already."""
    return BufferedReader(_Reader(_chunks(members)))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _chunks(members: Iterable[Member]) -> Generator[bytes]:
    sink = _Sink()
    with ZipFile(sink, "w") as archive:
        for name, file, size in members:
            entry = ZipInfo(name, time.localtime()[:6])
            entry.file_size = size  # decides whether it needs the 64-bit form
            entry.external_attr = 0o100644 << 16
            with file, archive.open(entry, "w") as packed:
                while chunk := file.read(_CHUNK):
                    packed.write(chunk)
                    yield sink.take()
    yield sink.take()


class _Sink(RawIOBase):
    """It can't seek, which makes ZipFile put each checksum after its file."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, chunk: Any) -> int:
        self._written.append(chunk)
        return len(chunk)

    def take(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)


class _Reader(RawIOBase):
    def __init__(self, chunks: Generator[bytes]) -> None:
        self._chunks, self._chunk = chunks, BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._chunk.readinto(buffer):
            return size
        self._chunk = BytesIO(next(self._chunks, b""))
        return self._chunk.readinto(buffer)

    def close(self) -> None:
        self._chunks.close()
        super().close()
