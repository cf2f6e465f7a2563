"""Finds out, without reading any file, which ones an import has to look at."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypedDict

import sqlalchemy as sa

from texsense.catalog.files import original_key
from texsense.catalog.ingest.target import Target
from texsense.catalog.labels import label_for
from texsense.catalog.pbr import MAIN, FileGroup, group_files
from texsense.catalog.scan import Entry, Skipped, Source
from texsense.catalog.tables import collections, folders, texture_files, textures
from texsense.runtime.library import Library

KnownFile = sa.Row[*tuple[Any, ...]]


class Plan(TypedDict):
    to_read: list[FileGroup]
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


def plan_import(library: Library, source: Source, target: Target) -> Plan:
    known: dict[str, list[KnownFile]] = defaultdict(list)
    for file in known_files(library, target):
        known[file.path].append(file)

    def is_current(entry: Entry) -> bool:
        return any(
            (row.size, row.stamp) == (entry.size, entry.stamp)
            and (row.relabelled or row.label == label_for(entry.path, target.label_depth))
            and (target.link if row.linked else library.store.exists(original_key(row.digest)))
            for row in known.get(entry.path, ())
        )

    entries = {entry.path: entry for entry in source.entries}
    groups = group_files(entries)
    to_read = [group for group in groups if not all(is_current(entries[p]) for p in group["files"])]
    gone = [row for path in known.keys() - entries for row in known[path] if row.role == MAIN]
    return {
        "to_read": to_read,
        "unchanged": len(groups) - len(to_read),
        "missing": 0 if target.location is None else len(gone),
        "skipped": source.skipped,
    }
