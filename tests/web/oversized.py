"""Small files that claim or unpack to more than a limit, made without the memory for it."""

import struct
import zipfile
import zlib
from io import BytesIO

from tests.support import image_bytes

MEGABYTE = 2**20
_SIZE_IN_DIRECTORY, _METHOD_IN_DIRECTORY = 24, 10


def png_of(side):
    content = bytearray(image_bytes(0))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := BytesIO(), "w", method, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def zip_listing(entries, *, size=0):
    """Its directory repeats one entry, and its end says that there is only one."""
    content = _stating(zipped({"a": b""}), size)
    start, end = content.rindex(b"PK\x01\x02"), content.rindex(b"PK\x05\x06")
    directory = content[start:end] * entries
    ending = content[end : end + 12] + struct.pack("<I", len(directory)) + content[end + 16 :]
    return content[:start] + directory + ending


def zip_unpacking(name, head, filling, megabytes, *, size=None):
    """One file of `head` and then `filling` over and over, which states `size` or its true one."""
    packer = zlib.compressobj(wbits=-15)
    first, again = (
        packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH)
        for part in (head, filling * (MEGABYTE // len(filling)))
    )
    content = zipped({name: first + again * megabytes + packer.flush()}, zipfile.ZIP_STORED)
    content = _with_field(content, _METHOD_IN_DIRECTORY, struct.pack("<H", zipfile.ZIP_DEFLATED))
    return _stating(content, size or len(head) + megabytes * MEGABYTE)


def zip_understating(name, head, method, megabytes):
    """For the methods whose packed blocks can't be repeated, as Deflate's are above."""
    with (
        zipfile.ZipFile(file := BytesIO(), "w", method) as archive,
        archive.open(name, "w") as member,
    ):
        member.writelines([head, *[bytes(MEGABYTE)] * megabytes])
    return _stating(file.getvalue(), 99_999)


def _stating(content, size):
    return _with_field(content, _SIZE_IN_DIRECTORY, struct.pack("<I", size))


def _with_field(content, offset, value):
    at = content.rindex(b"PK\x01\x02") + offset
    return content[:at] + value + content[at + len(value) :]
