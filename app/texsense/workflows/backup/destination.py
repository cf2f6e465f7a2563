"""The backup's file, which is under its name only once it is whole."""

import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

from texsense.errors import BadInput, Conflict
from texsense.runtime.library import Library
from texsense.runtime.pairing import mark_of
from texsense.workflows.backup.archive import is_backup


def choose_path(path: Path) -> Path:
    """In a folder, a name with the time."""
    path = path.expanduser().resolve()
    return path / f"texsense-{datetime.now():%Y-%m-%d-%H%M%S}.tar" if path.is_dir() else path


@contextmanager
def published(path: Path, library: Library, *, replace: bool) -> Iterator[IO[bytes]]:
    """A draft is named for its library, since others may be writing theirs in the same folder."""
    _check_free(path, replace)
    own = f"{mark_of(library.database)}{library.settings.data_dir}"
    prefix = f"texsense-{zlib.crc32(os.fsencode(own)):08x}-"
    for left in path.parent.glob(f"{prefix}*.partial"):  # by a kill
        left.unlink()
    try:
        # Readable by its owner alone.
        handle, name = tempfile.mkstemp(".partial", prefix, path.parent)
    except OSError as error:
        raise BadInput(
            f"{path} can't be written: {error.strerror}.", field="file", mend="Give another path."
        ) from error
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _check_free(path, replace)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    if os.name == "posix":  # the new name must outlast a power cut too
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def set_aside(path: Path) -> Path:
    kept = f"{path.stem}-kept-{datetime.now():%Y-%m-%d-%H%M%S-%f}{path.suffix}"
    return path.rename(path.with_name(kept))


def _check_free(path: Path, replace: bool) -> None:
    if not path.exists():
        return
    if not _holds_nothing_else(path):
        raise Conflict(f"{path} exists, and is no backup.", field="file", mend="Give another path.")
    if not replace and path.stat().st_size:
        raise Conflict(
            f"{path} exists already.", field="file", mend="Give another path, or add --replace."
        )


def _holds_nothing_else(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not path.stat().st_size or is_backup(file)
