"""Looks into a stranger's zip without the memory that zipfile would spend on it."""

import zipfile
from collections.abc import Iterator
from copy import copy
from typing import IO

# All that workbooks and model files are packed with.
_PLAIN_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# Not LZMA, where the file says how much memory unpacking takes.
BOUNDED_METHODS = (*_PLAIN_METHODS, zipfile.ZIP_BZIP2, zipfile.ZIP_ZSTANDARD)

_CHUNK = 2**20
_ENTRY_MARK = b"PK\x01\x02"


def lists_more_than(file: IO[bytes], entries: int) -> bool:
    """ZipFile builds every entry before one can be counted, and ignores the stated number."""
    end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    if not end:
        return False
    size, stop = end[zipfile._ECD_SIZE], end[zipfile._ECD_LOCATION]  # type: ignore[attr-defined]
    file.seek(max(0, stop - size))
    while entries >= 0 and (chunk := file.read(_CHUNK)):
        entries -= chunk.count(_ENTRY_MARK)
    return entries < 0


def unpacked_chunks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Raises BadZipFile for a member that holds more than it states."""
    if member.compress_type not in _PLAIN_METHODS:
        raise zipfile.BadZipFile(f"{member.filename} is not packed with Deflate")
    longer = copy(member)
    longer.file_size += 1
    left = member.file_size
    with archive.open(longer) as stream:
        while chunk := stream.read(_CHUNK):
            if (left := left - len(chunk)) < 0:
                raise zipfile.BadZipFile(f"{member.filename} is longer than it states")
            yield chunk
