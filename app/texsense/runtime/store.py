"""Files by key, in a folder or any fsspec file system. A key holds a whole file or nothing."""

import os
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, BinaryIO, cast

lazy import fsspec

from texsense.errors import BadInput

_CHUNK = 2**20
# Writing to a draft renews its time, so one this old was left by a process that died.
_DRAFT_SECONDS = 12 * 3600


class FileStore:
    def __init__(self, url: str) -> None:
        try:
            self._files, self._root = fsspec.core.url_to_fs(url)
        except (ValueError, ImportError) as error:
            raise BadInput(
                f"TEXSENSE_STORAGE_URL can't be used: {error}.",
                field="TEXSENSE_STORAGE_URL",
                mend="Give a folder, or install what fsspec needs for that protocol.",
            ) from error
        self._files.dircache.use_listings_cache = False  # other processes write here too
        self._is_local = "file" in self._files.protocol

    def exists(self, key: str) -> bool:
        return bool(self._files.exists(self._path(key)))

    def missing(self, keys: Iterable[str]) -> set[str]:
        asked = list(set(keys))
        found = self._for_each(self.exists, asked)
        return {key for key, is_there in zip(asked, found, strict=True) if not is_there}

    def has_folder(self, folder: str) -> bool:
        return self.exists(folder)

    def keys_in(self, folder: str) -> list[str]:
        """At any depth, in order."""
        found = self._files.find(self._path(folder))
        return sorted(path.removeprefix(self._path("")) for path in found)

    def open(self, key: str) -> BinaryIO:
        return cast(BinaryIO, self._files.open(self._path(key), "rb"))

    def read(self, key: str, start: int | None = None, end: int | None = None) -> bytes:
        return cast(bytes, self._files.cat_file(self._path(key), start=start, end=end))

    def write(self, key: str, content: bytes | IO[bytes], *, derived: bool = False) -> None:
        """A `derived` file can be made again, so it isn't worth waiting for the disk."""
        chunks = [content] if isinstance(content, bytes) else chunks_in(content)
        self.write_chunks(key, chunks, derived=derived)

    def write_chunks(self, key: str, chunks: Iterable[bytes], *, derived: bool = False) -> None:
        path = self._path(key)
        self._files.makedirs(path.rpartition("/")[0], exist_ok=True)
        # At the top of the key's folders: on the same disk, and found without a walk.
        draft = self._path(f"{key[: key.find('/') + 1]}{uuid.uuid4().hex}.partial")
        try:
            with self._files.open(draft, "wb") as target:
                for chunk in chunks:
                    target.write(chunk)
                if self._is_local and not derived:
                    target.flush()
                    os.fsync(target.fileno())
            (os.replace if self._is_local else self._files.mv)(draft, path)
        except BaseException:
            with suppress(FileNotFoundError):
                self._files.rm_file(draft)
            raise

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._files.rm_file(self._path(key))

    def delete_all(self, keys: Iterable[str]) -> None:
        self._for_each(self.delete, keys)

    def delete_folder(self, folder: str) -> None:
        self.delete_all(self.keys_in(folder))
        with suppress(OSError):  # it is gone already, or has just got a new file
            self._files.rmdir(self._path(folder))

    def clear_drafts(self) -> None:
        for draft in Path(self._root).glob("*/*.partial") if self._is_local else ():
            with suppress(FileNotFoundError):
                if draft.stat().st_mtime < time.time() - _DRAFT_SECONDS:
                    draft.unlink()

    def _for_each[T](self, work: Callable[[str], T], keys: Iterable[str]) -> list[T]:
        return list(map(work, keys))

    def _path(self, key: str) -> str:
        return f"{self._root}/{key}"


def chunks_in(file: IO[bytes]) -> Iterable[bytes]:
    return iter(partial(file.read, _CHUNK), b"")
