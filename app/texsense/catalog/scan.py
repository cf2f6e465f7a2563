"""Lists the files of a folder, a zip or a single file, without reading them."""

import os
import shutil
import stat
import zlib
from collections.abc import Callable, Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypedDict
from zipfile import BadZipFile, ZipFile, ZipInfo

from texsense.catalog.origins import Origin, Packing
from texsense.errors import BadInput, TooLarge
from texsense.runtime.library import Library
from texsense.runtime.names import is_printable
from texsense.runtime.zips import BOUNDED_METHODS, lists_more_than
from texsense.vision.decoding import UnreadableImage, looks_like_image

GIGABYTE = 1024**3
MAX_FILE_BYTES = 4 * GIGABYTE
MAX_PATH_LENGTH = 600
MAX_ZIP_ENTRIES = 200_000
MAX_UNPACKED_BYTES = 200 * GIGABYTE

_CLUTTER = frozenset({"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "icon\r"})


class Skipped(TypedDict):
    file: str
    reason: str


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    size: int
    # Changes when the content does: a file's modification time, or a zip entry's checksum.
    stamp: int
    open: Callable[[], IO[bytes]]

    @property
    def origin(self) -> Origin | None:
        """None for a file that exists only in this process."""
        return self.open if isinstance(self.open, Origin) else None

    def record(self) -> list[Any]:
        """As JSON, for reopen()."""
        if (origin := self.origin) is None:
            raise ValueError(f"{self.path} can't be read by another process")
        place = [origin.file, origin.store is not None, origin.start, origin.length]
        return [self.path, self.size, self.stamp, *place, *(origin.packing or ())]

    def read_image(self) -> bytes:
        """Refuses other files from their first bytes, since they can be huge."""
        try:
            with self.open() as file:
                head = file.read(64)
                if not head:
                    raise UnreadableImage("The file is empty.")
                if not looks_like_image(head, self.path):
                    raise UnreadableImage("The file is not an image in a format that is read.")
                if self.size > MAX_FILE_BYTES:
                    limit = MAX_FILE_BYTES // GIGABYTE
                    raise UnreadableImage(f"The file is over the limit of {limit} GB.")
                # In pieces: one read() unpacks up to a gigabyte, whatever size the zip states.
                (content := BytesIO()).write(head)
                shutil.copyfileobj(file, content)
                return content.getvalue()
        except OSError as error:
            raise UnreadableImage(f"The file can't be read: {error.strerror or error}.") from error
        except (BadZipFile, zlib.error, ZstdError, EOFError, NotImplementedError) as error:
            raise UnreadableImage(f"The file can't be unpacked: {error}.") from error


def reopen(library: Library, record: list[Any]) -> Entry:
    path, size, stamp, file, is_stored, start, length, *packing = record
    store = library.store if is_stored else None
    origin = Origin(file, store, start, length, Packing(*packing) if packing else None)
    return Entry(path, size, stamp, origin)


@dataclass
class Source:
    entries: list[Entry] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        if not is_printable(entry.path):
            self.skip(entry.path, "Its name holds control characters or is not valid Unicode.")
        elif len(entry.path) > MAX_PATH_LENGTH:
            self.skip(entry.path, f"Its path is longer than {MAX_PATH_LENGTH} characters.")
        else:
            self.entries.append(entry)

    def skip(self, path: str, reason: str) -> None:
        shown = path if is_printable(path) else ascii(path)[1:-1]
        self.skipped.append({"file": shown, "reason": reason})


@contextmanager
def open_source(path: Path, *, leave_out: Path | None = None) -> Iterator[Source]:
    """Hidden files, and the clutter that systems add, are left out without remark."""
    source = Source()
    if not path.exists():
        raise BadInput(f"There is nothing at {path}.", field="path", mend="Check the path.")
    if is_zip(path):
        source = list_zip(path.name, Origin(str(path)))
    elif path.is_dir():
        _list_folder(path, source, leave_out)
    else:
        _list_file(path, path.name, source)
    yield _sorted(source)


def list_zip(name: str, origin: Origin) -> Source:
    source = Source()
    with origin() as file, _open_zip(name, file) as archive:
        usable = _usable_members(archive, source)
        starts = {member.header_offset for member in archive.infolist()}
        ends = dict(pairwise(sorted(starts | {archive.start_dir})))
    # A zipped folder gives the same names and labels as the folder itself.
    wrapper = f"{PurePosixPath(name).stem}/"
    wrapper = wrapper if all(path.startswith(wrapper) for path in usable) else ""
    for path, member in usable.items():
        end = min(ends.pop(member.header_offset, 0), archive.start_dir)
        inside = origin.member(member, end)
        source.add(Entry(path.removeprefix(wrapper), member.file_size, member.CRC, inside))
    return _sorted(source)


def is_zip(path: Path) -> bool:
    return is_zip_name(path.name) and path.is_file()


def is_zip_name(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_clutter(path: str) -> bool:
    return any(name.startswith(".") or name.lower() in _CLUTTER for name in path.split("/"))


def safe_relative_path(name: str) -> str | None:
    """A zip entry's or an upload's name as a path below some folder; None if it climbs out."""
    parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
    if not parts or ".." in parts or parts[0].endswith(":"):
        return None
    return "/".join(parts)


def _sorted(source: Source) -> Source:
    source.entries.sort(key=lambda entry: entry.path)
    return source


def _list_folder(root: Path, source: Source, leave_out: Path | None) -> None:
    def relative(path: str | Path) -> str:
        return Path(path).relative_to(root).as_posix()

    def unreadable(error: OSError) -> None:
        source.skip(relative(error.filename), f"The folder can't be read: {error.strerror}.")

    for folder, subfolders, names in os.walk(root, onerror=unreadable, followlinks=True):
        here = Path(folder)
        # A link back to a folder that we came through would never end.
        barred = {leave_out, here.resolve(), *(parent.resolve() for parent in here.parents)}
        subfolders[:] = [
            name
            for name in subfolders
            if not is_clutter(name) and (here / name).resolve() not in barred
        ]
        prefix = "" if here == root else f"{relative(here)}/"
        for name in names:
            if not is_clutter(name):
                _list_file(here / name, prefix + name, source)


def _list_file(path: Path, name: str, source: Source) -> None:
    try:
        status = path.stat()
    except OSError as error:
        return source.skip(name, f"The file can't be read: {error.strerror}.")
    if not stat.S_ISREG(status.st_mode):
        return source.skip(name, "It is not a regular file.")
    if is_zip(path):
        return source.skip(name, "It is a zip; import it by itself.")
    return source.add(Entry(name, status.st_size, status.st_mtime_ns, Origin(str(path))))


def _open_zip(name: str, file: IO[bytes]) -> ZipFile:
    try:
        if lists_more_than(file, 2 * MAX_ZIP_ENTRIES):  # folders are entries too
            raise _zip_too_large()
        try:  # macOS writes UTF-8 names without the flag that says so
            return ZipFile(file, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            return ZipFile(file)
    except (BadZipFile, UnicodeDecodeError, NotImplementedError) as error:
        raise BadInput(
            f"{PurePosixPath(name).name} is damaged or is not a zip.",
            field="file",
            mend="Pack it again.",
        ) from error


def _zip_too_large() -> TooLarge:
    return TooLarge(
        f"The zip is over the limit of {MAX_ZIP_ENTRIES:,} files "
        f"or {MAX_UNPACKED_BYTES // GIGABYTE} GB unpacked.",
        field="file",
        mend="Unpack it and import the folder.",
    )


def _usable_members(archive: ZipFile, source: Source) -> dict[str, ZipInfo]:
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    if len(members) > MAX_ZIP_ENTRIES or sum(m.file_size for m in members) > MAX_UNPACKED_BYTES:
        raise _zip_too_large()
    usable = {}
    for member in members:
        path = safe_relative_path(member.filename)
        if path is None:
            source.skip(member.filename, "Its path leads out of the zip.")
        elif is_clutter(path):
            continue
        elif member.flag_bits & 1:
            source.skip(path, "It is protected by a password.")
        elif member.compress_type not in BOUNDED_METHODS:
            source.skip(path, "Its packing method is not read; unpack the zip and import that.")
        elif path in usable:
            source.skip(path, "The zip holds another file with the same path.")
        else:
            usable[path] = member
    return usable
