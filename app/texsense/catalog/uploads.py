"""Keeps uploaded files on disk until their import has run."""

import re
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from texsense.catalog.saving import save_beside
from texsense.catalog.scan import Source, is_zip, open_source, safe_relative_path
from texsense.errors import BadInput, NotFound, TooLarge
from texsense.runtime.library import Library
from texsense.runtime.names import is_printable

_KEEP_SECONDS = 7 * 24 * 3600


def upload_folder(library: Library, upload: str) -> Path:
    folder = _uploads(library) / upload
    if not re.fullmatch("[0-9a-f]{32}", upload) or not folder.is_dir():
        raise NotFound("There is no such upload.", field="upload", mend="Send the files again.")
    return folder


def stage_files(
    library: Library, files: Iterable[tuple[str, IO[bytes]]], upload: str | None = None
) -> str:
    """Adds named files to an upload, or to a new one, and returns its id."""
    upload = upload or _new_upload(library)
    folder = upload_folder(library, upload)
    for name, content in files:
        path = safe_relative_path(name)
        if path is None or not is_printable(path):
            raise BadInput(
                f"{name!r} can't be a file's path.",
                field="file",
                mend="Give a relative path, without '..' or control characters.",
            )
        save_beside(content, folder / path)
    return upload


@contextmanager
def open_upload(folder: Path) -> Iterator[Source]:
    """The files of an upload, with those in its zips as if each zip were unpacked in place."""
    with ExitStack() as stack:
        source = stack.enter_context(open_source(folder))
        zips = [each["file"] for each in source.skipped if is_zip(folder / each["file"])]
        source.skipped = [each for each in source.skipped if each["file"] not in zips]
        taken = {entry.path for entry in source.entries}
        for name in sorted(zips):
            try:
                packed = stack.enter_context(open_source(folder / name))
            except (BadInput, TooLarge) as error:
                source.skip(name, str(error))
                continue
            prefix = name.removesuffix(Path(name).name)
            if any(prefix + entry.path in taken for entry in packed.entries):
                prefix = f"{name}/"
            for entry in packed.entries:
                source.add(replace(entry, path=prefix + entry.path))
                taken.add(prefix + entry.path)
            source.skipped += packed.skipped
        yield source


def _uploads(library: Library) -> Path:
    return library.settings.data_dir / "uploads"


def _new_upload(library: Library) -> str:
    for abandoned in _uploads(library).glob("*"):
        if abandoned.stat().st_mtime < time.time() - _KEEP_SECONDS:
            shutil.rmtree(abandoned, ignore_errors=True)
    upload = uuid.uuid4().hex
    (_uploads(library) / upload).mkdir(parents=True)
    return upload
