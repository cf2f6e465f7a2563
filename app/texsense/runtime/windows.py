"""A stretch of a larger file, as a file of its own."""

import os
from collections.abc import Callable
from io import BufferedReader, RawIOBase
from typing import Any, BinaryIO

# Given a start and an end. Each call may be a round trip, so a usual image takes only one.
ReadRange = Callable[[int, int], bytes]
BLOCK = 8 * 2**20


def open_window(read_range: ReadRange, start: int, size: int) -> BinaryIO:
    return BufferedReader(_Window(read_range, start, size), max(1, min(size, BLOCK)))


class _Window(RawIOBase):
    def __init__(self, read_range: ReadRange, start: int, size: int) -> None:
        self._read_range, self._start, self._size = read_range, start, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("The position is before the start of the file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        content = self._take(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def readall(self) -> bytes:
        return self._take(self._size)

    def _take(self, most: int) -> bytes:
        end = min(self._position + most, self._size)
        if end <= self._position:
            return b""
        content = self._read_range(self._start + self._position, self._start + end)
        self._position += len(content)
        return content
