"""Files by key, in a folder or any fsspec file system. A key holds a whole file or nothing."""

import os
import shutil
import uuid
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO, cast

import fsspec

from texsense.errors import BadInput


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
        self._is_local = "file" in self._files.protocol

    def exists(self, key: str) -> bool:
        return bool(self._files.exists(self._path(key)))

    def open(self, key: str) -> BinaryIO:
        return cast(BinaryIO, self._files.open(self._path(key), "rb"))

    def read(self, key: str) -> bytes:
        return cast(bytes, self._files.cat_file(self._path(key)))

    def write(self, key: str, content: bytes | BinaryIO, *, derived: bool = False) -> None:
        """A `derived` file can be made again, so it isn't worth waiting for the disk."""
        source = BytesIO(content) if isinstance(content, bytes) else content
        path = self._path(key)
        if not self._is_local:  # object stores publish an upload only when it is complete
            with self._files.open(path, "wb") as target:
                shutil.copyfileobj(source, target)
            return
        self._files.makedirs(path.rpartition("/")[0], exist_ok=True)
        partial = f"{path}.{uuid.uuid4().hex}.partial"
        try:
            with self._files.open(partial, "wb") as target:
                shutil.copyfileobj(source, target)
                if not derived:
                    target.flush()
                    os.fsync(target.fileno())
            os.replace(partial, path)  # noqa: PTH105
        except BaseException:
            with suppress(FileNotFoundError):
                self._files.rm_file(partial)
            raise

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._files.rm_file(self._path(key))

    def _path(self, key: str) -> str:
        return f"{self._root}/{key}"
