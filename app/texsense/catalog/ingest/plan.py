"""Finds out, without reading any file, which ones an import has to look at."""

from collections import defaultdict
from typing import Any, TypedDict

import sqlalchemy as sa

from texsense.catalog.files import original_key
from texsense.catalog.ingest.target import Target
from texsense.catalog.labels import label_for
from texsense.catalog.pbr import MAIN, FileGroup, group_files
from texsense.catalog.scan import Entry, Skipped, Source
from texsense.catalog.tables import collections, folders, texture_files, textures
from texsense.runtime.library import Library


class Plan(TypedDict):
    to_read: list[FileGroup]
    unchanged: int
    # The id and path of each texture from this folder whose file has moved or gone.
    vanished: list[tuple[int, str]]
    skipped: list[Skipped]


def plan_import(library: Library, source: Source, target: Target) -> Plan:
    known: dict[str, list[sa.Row[*tuple[Any, ...]]]] = defaultdict(list)
    with library.database.read() as connection:
        for row in connection.execute(
            sa.select(texture_files, textures.c.label, textures.c.relabelled, folders.c.location)
            .select_from(texture_files.join(textures).join(collections))
            .outerjoin(folders, folders.c.id == texture_files.c.folder_id)
            .where(collections.c.name == target.collection)
        ):
            if row.location == target.location:
                known[row.path].append(row)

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
    vanished = [
        (row.texture_id, path)
        for path, rows in known.items()
        for row in rows
        if target.location is not None and row.role == MAIN and path not in entries
    ]
    return {
        "to_read": to_read,
        "unchanged": len(groups) - len(to_read),
        "vanished": vanished,
        "skipped": source.skipped,
    }
