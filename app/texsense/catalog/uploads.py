"""Keeps uploaded files in the store until their import has run, on whichever machine.

Each request adds a batch: one file with its contents end to end, and then an index of them.
"""

import json
import re
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from posixpath import splitext
from typing import IO

from texsense.catalog.origins import Origin
from texsense.catalog.saving import numbered_names
from texsense.catalog.scan import (
    Entry,
    Source,
    is_clutter,
    is_zip_name,
    list_zip,
    safe_relative_path,
)
from texsense.errors import BadInput, Conflict, NotFound, TooLarge
from texsense.runtime.jobs.records import list_jobs
from texsense.runtime.library import Library
from texsense.runtime.names import is_printable
lazy from texsense.runtime.store import chunks_in

_KEEP_SECONDS = 7 * 24 * 3600
# Of a batch's files: the upload, and when the batch came, in nanoseconds.
_KEY = re.compile(r"uploads/(?P<upload>[0-9a-f]{32})/(?P<stamp>\d+)-\w+(\.json)?")


def stage_files(
    library: Library, files: Sequence[tuple[str, IO[bytes]]], upload: str | None = None
) -> str:
    """Adds named files to an upload, or to a new one, and returns its id."""
    paths = [_checked_path(name) for name, _ in files]
    if upload:
        _indexes(library, upload)
        if not files:
            return upload
        if upload in _awaited(library):
            raise Conflict(
                "That upload's import has begun.", field="upload", mend="Start another upload."
            )
    upload = upload or uuid.uuid4().hex
    sizes = [0] * len(files)

    def contents() -> Iterator[bytes]:
        for number, (_, file) in enumerate(files):
            for chunk in chunks_in(file):
                sizes[number] += len(chunk)
                yield chunk

    key = f"uploads/{upload}/{time.time_ns()}-{uuid.uuid4().hex}"
    library.store.write_chunks(key, contents())
    index = json.dumps(list(zip(paths, sizes, strict=True)))
    try:
        library.store.write(f"{key}.json", index.encode())
    except OSError:  # as on a full disk, which needs the room back
        library.store.delete(key)
        raise
    return upload


def list_upload(library: Library, upload: str) -> Source:
    """The files of an upload, with those in its zips as if each zip were unpacked in place."""
    source, zips = Source(), {}
    for path, size, stamp, origin in _staged(library, upload):
        if is_zip_name(path):
            zips[path] = origin
        else:
            source.add(Entry(path, size, stamp, origin))
    taken = {entry.path for entry in source.entries}
    for name in sorted(zips):
        try:
            packed = list_zip(name, zips[name])
        except (BadInput, TooLarge) as error:
            source.skip(name, str(error))
            continue
        prefix = name.removesuffix(PurePosixPath(name).name)
        if any(prefix + entry.path in taken for entry in packed.entries):
            prefix = f"{name}/"
        for entry in packed.entries:
            source.add(replace(entry, path=prefix + entry.path))
            taken.add(prefix + entry.path)
        source.skipped += packed.skipped
    source.entries.sort(key=lambda entry: entry.path)
    return source


def discard_upload(library: Library, upload: str) -> None:
    library.store.delete_folder(f"uploads/{upload}")


def discard_abandoned(library: Library) -> None:
    """Uploads that no import waits for, and that got no file for a week."""
    batches = filter(None, map(_KEY.fullmatch, library.store.keys_in("uploads")))
    latest = {batch["upload"]: int(batch["stamp"]) / 1e9 for batch in batches}
    old = {upload for upload, moment in latest.items() if moment < time.time() - _KEEP_SECONDS}
    for upload in old - _awaited(library):
        discard_upload(library, upload)


def _checked_path(name: str) -> str:
    path = safe_relative_path(name)
    if path is None or not is_printable(path):
        raise BadInput(
            f"{name!r} can't be a file's path.",
            field="file",
            mend="Give a relative path, without '..' or control characters.",
        )
    return path


def _indexes(library: Library, upload: str) -> list[re.Match[str]]:
    """Oldest first."""
    keys = (
        library.store.keys_in(f"uploads/{upload}") if re.fullmatch("[0-9a-f]{32}", upload) else []
    )
    if found := [batch for key in keys if key.endswith(".json") and (batch := _KEY.fullmatch(key))]:
        return found
    raise NotFound("There is no such upload.", field="upload", mend="Send the files again.")


def _staged(library: Library, upload: str) -> Iterator[tuple[str, int, int, Origin]]:
    """Each file's path, size, stamp and origin. One whose path is taken gets a numbered one."""
    taken: set[str] = set()
    names: dict[str, Iterator[str]] = {}
    for index in _indexes(library, upload):
        key, stamp, start = index[0].removesuffix(".json"), int(index["stamp"]), 0
        for wanted, size in json.loads(library.store.read(index[0])):
            path = wanted
            while path in taken:
                path = next(names.setdefault(wanted, numbered_names(*splitext(wanted))))
            if not is_clutter(wanted):
                taken.add(path)
                yield path, size, stamp, Origin(key, library.store, start, size)
            start += size


def _awaited(library: Library) -> set[str]:
    imports = list_jobs(library, kind="import", unfinished=True, limit=2**31 - 1)
    return {job.params.get("upload", "") for job in imports}
