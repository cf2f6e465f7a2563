"""A tar that ends with its members' checksums. A zip's index would grow in memory."""

import hashlib
import tarfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from texsense.errors import BadInput
from texsense.runtime.names import is_printable
from texsense.runtime.store import chunks_in

HEADER, CONTENTS, DATABASE = "backup.json", "contents.json", "library.sqlite.gz"
LINKED, MISSING, CHECKSUMS = "linked.txt", "missing.txt", "SHA256SUMS"
FILES = "files/"

_CHUNK = 1 << 20


class OtherContent(Exception):
    pass


def damaged(why: str) -> BadInput:
    return BadInput(
        f"The backup is damaged: {why}.", field="file", mend="Use another copy, or another backup."
    )


def is_backup(file: IO[bytes]) -> bool:
    """A tar begins with its first member's name."""
    file.seek(0)
    return file.read(tarfile.BLOCKSIZE).startswith(f"{HEADER}\0".encode())


def keys_in(path: Path) -> Iterator[str]:
    """Of the files in a backup, as far as it can be read. Their content is skipped."""
    with suppress(BadInput, FileNotFoundError), path.open("rb") as file:
        yield from (name[len(FILES) :] for name, _ in _entries(file) if name.startswith(FILES))


def check_name(name: str) -> None:
    climbs = any(part in ("", ".", "..") for part in name.split("/"))
    if climbs or "\\" in name or ":" in name or not is_printable(name):
        raise damaged(f"the path {name[:100]!r} could lead out of the library")


class Writer:
    """Writes tar's blocks itself, as `tarfile` needs a size first and can't take a member back."""

    def __init__(self, file: IO[bytes], checksums: IO[bytes]) -> None:
        self._file = file
        self._checksums = checksums

    def add(self, name: str, chunks: Iterable[bytes], *, sha256: str | None = None) -> None:
        """A member that fails, or has another digest than `sha256`, leaves no trace."""
        check_name(name)
        start = self._file.tell()
        try:
            digest = self._write(name, chunks)
            if sha256 not in (None, digest):
                raise OtherContent
        except FileNotFoundError, OtherContent:
            self._file.seek(start)
            self._file.truncate()
            raise
        self._checksums.write(_checksum_line(digest, name))

    def finish(self) -> None:
        self._checksums.seek(0)
        self._write(CHECKSUMS, chunks_in(self._checksums))
        self._file.write(bytes(2 * tarfile.BLOCKSIZE))

    def _write(self, name: str, chunks: Iterable[bytes]) -> str:
        file, digest, info = self._file, hashlib.sha256(), tarfile.TarInfo(name)
        info.mode, info.mtime = 0o600, int(time.time())
        start = file.tell()
        file.write(info.tobuf(tarfile.GNU_FORMAT))  # whose length doesn't depend on the size
        for chunk in chunks:
            digest.update(chunk)
            info.size += file.write(chunk)
        file.write(bytes(-info.size % tarfile.BLOCKSIZE))
        end = file.tell()
        file.seek(start)
        file.write(info.tobuf(tarfile.GNU_FORMAT))
        file.seek(end)
        return digest.hexdigest()


class Member:
    """A stream that notes the digest of what is read from it."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self.name = name
        self._stream = stream
        self._digest = hashlib.sha256()

    def read(self, size: int = -1) -> bytes:
        try:
            chunk = self._stream.read(size)
        except tarfile.ReadError as error:
            raise damaged("it is cut short") from error
        self._digest.update(chunk)
        return chunk

    def finish(self) -> str:
        while self.read(_CHUNK):
            pass
        return self._digest.hexdigest()


def read_members(file: IO[bytes], scratch: Path | None = None) -> Iterator[Member]:
    """Damage is raised by the end at the latest, so trust nothing before then."""
    with TemporaryFile(dir=scratch) as found:
        for name, stream in _entries(file):
            if name == CHECKSUMS:
                found.seek(0)
                _compare(found, iter(partial(stream.readline, _CHUNK), b""))
                return
            yield (member := Member(name, stream))
            found.write(_checksum_line(member.finish(), name))
            found.flush()  # or a full disk would fail again, unheard, when the reader is dropped
    raise damaged("it is cut short, or a part of it can't be read")


def _entries(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    if not is_backup(file):
        raise BadInput(
            "This file is not a Texsense backup.",
            field="file",
            mend="Give a file that `texsense backup` wrote, unpacked if you compressed it.",
        )
    file.seek(0)
    try:
        with tarfile.open(fileobj=file, mode="r:") as archive:
            while info := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # it remembers them all
                check_name(info.name)
                if info.type != tarfile.REGTYPE or not (stream := archive.extractfile(info)):
                    raise damaged(f"{info.name[:100]!r} is not a plain file")
                yield info.name, stream
    except tarfile.TarError as error:
        raise damaged("it is cut short, or a part of it can't be read") from error


def _compare(found: Iterable[bytes], listed: Iterable[bytes]) -> None:
    try:
        for ours, theirs in zip_longest(found, listed):
            if ours != theirs:
                name = (ours or theirs).partition(b"  ")[2].strip().decode(errors="replace")
                raise damaged(f"{name[:100]!r} is not as it was written")
    except tarfile.ReadError as error:
        raise damaged("it is cut short") from error


def _checksum_line(digest: str, name: str) -> bytes:
    return f"{digest}  {name}\n".encode()
