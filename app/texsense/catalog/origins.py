"""Where a listed file's bytes are, so that any process can read them without the listing."""

import struct
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, cast
from zipfile import BadZipFile, ZipExtFile, ZipInfo

from texsense.runtime.windows import open_window
lazy from texsense.runtime.store import FileStore

# A zip member's own header: its mark, and the lengths of the name and the extras that follow.
_HEADER = struct.Struct("<4s22xHH")


class Packing(NamedTuple):
    """As ZipInfo names them."""

    compress_type: int
    compress_size: int
    file_size: int
    CRC: int


@dataclass(frozen=True, slots=True)
class Origin:
    # A key in `store` or, without one, a path.
    file: str
    store: FileStore | None = None
    # With no length, all of a file on disk.
    start: int = 0
    length: int | None = None
    # For a member of a zip, whose header is at `start`.
    packing: Packing | None = None

    def __call__(self) -> IO[bytes]:
        if self.length is None:
            return Path(self.file).open("rb")
        read_range = partial(self.store.read if self.store else _read_range, self.file)
        opened = open_window(read_range, self.start, self.length)
        return _unpacked(opened, self.packing) if self.packing else opened

    def member(self, info: ZipInfo, end: int) -> Origin:
        """Of this zip. Nothing past `end` is read, so members can't overlap to make a bomb."""
        start = max(0, info.header_offset)
        packing = Packing(*(getattr(info, name) for name in Packing._fields))
        return replace(self, start=self.start + start, length=max(0, end - start), packing=packing)


def _read_range(path: str, start: int, end: int) -> bytes:
    with Path(path).open("rb") as file:
        file.seek(start)
        return file.read(end - start)


def _unpacked(file: IO[bytes], packing: Packing) -> IO[bytes]:
    """ZipFile.open() would first read the zip's whole directory."""
    mark, *lengths = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
    if mark != b"PK\x03\x04":
        raise BadZipFile("its header is damaged")
    file.read(sum(lengths))
    info = ZipInfo("in the zip")
    for name, value in packing._asdict().items():
        setattr(info, name, value)
    return cast(IO[bytes], ZipExtFile(file, "r", info, close_fileobj=True))
