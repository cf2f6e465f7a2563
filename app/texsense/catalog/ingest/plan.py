"""Finds out, without reading any file, which ones an import has to look at."""

import json
import zlib
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

import sqlalchemy as sa

from texsense.catalog.files import original_key
from texsense.catalog.ingest.target import Target
from texsense.catalog.labels import label_for
from texsense.catalog.pbr import MAIN, FileGroup, group_files
from texsense.catalog.scan import Entry, Skipped, Source
from texsense.catalog.tables import collections, folders, texture_files, textures
from texsense.runtime.database import current_revision, in_batches
from texsense.runtime.library import Library

KnownFile = sa.Row[*tuple[Any, ...]]


class Item(FileGroup):
    """A texture to read."""

    # One for each of `files`.
    records: list[list[Any]]


class Plan(TypedDict):
    # Of items, compressed, since a job holds them all for as long as it runs.
    pages: list[str]
    count: int
    # The library's revision and its highest texture id, before any of the items was recorded.
    since: tuple[int, int]
    unchanged: int
    # Textures from this folder whose file is no longer in it.
    missing: int
    skipped: list[Skipped]


def known_files(library: Library, target: Target) -> Sequence[KnownFile]:
    """The collection's files from the same folder or, for a zip or an upload, from none."""
    with library.database.read() as connection:
        return connection.execute(
            sa.select(texture_files, *textures.c["collection_id", "label", "relabelled"])
            .select_from(texture_files.join(textures).join(collections))
            .outerjoin(folders, folders.c.id == texture_files.c.folder_id)
            .where(collections.c.name == target.collection, folders.c.location == target.location)
            .order_by(textures.c.id)
        ).all()


def plan_import(
    library: Library,
    source: Source,
    target: Target,
    record: Callable[[Entry], list[Any]],
    page_size: int,
) -> Plan:
    known: dict[str, list[KnownFile]] = defaultdict(list)
    for file in known_files(library, target):
        known[file.path].append(file)
    stored = [row.digest for rows in known.values() for row in rows if not row.linked]
    lost: set[str] = set()
    for digests in in_batches(stored):
        lost |= library.store.missing([original_key(digest) for digest in digests])

    def is_current(entry: Entry) -> bool:
        return any(
            (row.size, row.stamp) == (entry.size, entry.stamp)
            and (row.relabelled or row.label == label_for(entry.path, target.label_depth))
            and (target.link if row.linked else original_key(row.digest) not in lost)
            for row in known.get(entry.path, ())
        )

    entries = {entry.path: entry for entry in source.entries}
    groups = group_files(entries)
    to_read = [group for group in groups if not all(is_current(entries[p]) for p in group["files"])]
    gone = [row for path in known.keys() - entries for row in known[path] if row.role == MAIN]
    with library.database.read() as connection:
        newest = connection.scalar(sa.select(sa.func.max(textures.c.id))) or 0
        since = (current_revision(connection), newest)

    def pack(page: Sequence[FileGroup]) -> str:
        items = [
            Item(**group, records=[record(entries[path]) for path in group["files"]])
            for group in page
        ]
        return b64encode(zlib.compress(json.dumps(items).encode())).decode()

    return {
        "pages": list(map(pack, in_batches(to_read, page_size))),
        "count": len(to_read),
        "since": since,
        "unchanged": len(groups) - len(to_read),
        "missing": 0 if target.location is None else len(gone),
        "skipped": source.skipped,
    }


def unpack_page(page: str) -> list[Item]:
    items: list[Item] = json.loads(zlib.decompress(b64decode(page)))
    return items
