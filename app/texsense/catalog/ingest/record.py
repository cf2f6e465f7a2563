"""Decides what each texture that was read is (known, moved, changed or new) and records it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from posixpath import splitext
from typing import Any, Literal

import sqlalchemy as sa

from texsense.catalog.files import EARLIER, original_key
from texsense.catalog.ingest.naming import free_name
from texsense.catalog.ingest.read import ReadTexture
from texsense.catalog.ingest.target import Target, ensure_target
from texsense.catalog.labels import label_for
from texsense.catalog.pbr import MAIN
from texsense.catalog.removal import remove_textures
from texsense.catalog.tables import deleted_textures, texture_files, textures
from texsense.features.measures import write_import_features
from texsense.runtime.database import Change
from texsense.runtime.library import Library

Outcome = Literal["added", "updated", "moved", "unchanged", "deleted"]
_Row = sa.Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Rules:
    # A condition on `textures`: those whose picture must never change, as rated ones.
    frozen: sa.ColumnElement[bool]
    moved: Set[int]
    # For a rescan, which shouldn't bring back what the user deleted.
    respects_deletions: bool = False
    # A plan's `since`, for a batch that may have been recorded just before a crash.
    repeated_since: Sequence[int] | None = None


def record_textures(
    library: Library, target: Target, rules: Rules, batch: Sequence[ReadTexture]
) -> list[Outcome]:
    if not batch:
        return []
    with library.database.change() as change:
        recorder = _Recorder(library, change, target, rules, batch)
        outcomes = [recorder.record(texture) for texture in batch]
        write_import_features(change.connection, {t.files[0].digest: t.features for t in batch})
        return outcomes


class _Recorder:
    def __init__(
        self,
        library: Library,
        change: Change,
        target: Target,
        rules: Rules,
        batch: Sequence[ReadTexture],
    ) -> None:
        self.library, self.target, self.rules = library, target, rules
        self.change, self.connection = change, change.connection
        self.collection_id, self.folder_id = ensure_target(change, target)
        files = texture_files.c
        paths = [file.entry.path for texture in batch for file in texture.files]
        digests = [texture.files[0].digest for texture in batch]
        # Without a condition on the collection, which would tempt a planner to scan all of it.
        related = sa.select(files.texture_id).where(files.path.in_(paths))
        rows = self.connection.execute(
            sa.select(textures, files.path, files.folder_id, rules.frozen.label("frozen"))
            .join(texture_files)
            .where(textures.c.id.in_(related), files.role == MAIN)
            .order_by(textures.c.id.desc())
        )
        self.unclaimed = [row for row in rows if row.collection_id == self.collection_id]
        deleted = sa.select(deleted_textures.c.digest).filter_by(collection_id=self.collection_id)
        deleted = deleted.where(deleted_textures.c.digest.in_(digests))
        self.deleted = set(self.connection.scalars(deleted)) if rules.respects_deletions else set()
        # Those that were deleted since they were read.
        keys = [original_key(file.digest) for texture in batch for file in texture.files]
        self.lost = library.store.missing(keys) if not target.link else None

    def record(self, texture: ReadTexture) -> Outcome:
        main = texture.files[0]
        label = label_for(main.entry.path, self.target.label_depth)
        columns = texture.description | {"revision": self.change.revision}
        known = self._recognise(texture)
        self._absorb_maps(texture, known)
        if known is None:
            if main.digest in self.deleted:
                return "deleted"
            columns |= {"collection_id": self.collection_id, "name": self._free_name(texture)}
            inserted = self.connection.execute(
                sa.insert(textures).returning(textures.c.id),
                columns | {"label": label, "relabelled": False},
            )
            self._write_files(inserted.scalar_one(), texture, before=[])
            return "added"
        self.unclaimed.remove(known)
        if len(texture.files) > 1:
            columns["name"] = self._free_name(texture, own=known.name)
        columns["label"] = known.label if known.relabelled else label
        self.connection.execute(sa.update(textures).filter_by(id=known.id).values(columns))
        before = self.connection.execute(
            sa.delete(texture_files).filter_by(texture_id=known.id).returning(texture_files)
        ).all()
        self._write_files(known.id, texture, before=before)
        if known.id in self.rules.moved:
            return "moved"
        had = {(row.path, row.digest) for row in before}
        same_files = all((file.entry.path, file.digest) in had for file in texture.files)
        if (since := self.rules.repeated_since) and known.revision > since[0]:
            return "added" if known.id > since[1] else "updated"
        return "unchanged" if same_files and columns["label"] == known.label else "updated"

    def _recognise(self, texture: ReadTexture) -> _Row | None:
        """The catalog's entry for this texture, if any."""
        main = texture.files[0]
        digests = {file.entry.path: file.digest for file in texture.files}
        intact = [row for row in self.unclaimed if digests.get(row.path) == row.digest]
        edited = [
            row
            for row in self.unclaimed
            if row.path == main.entry.path and self.folder_id and row.folder_id == self.folder_id
        ]
        same_picture = [row for row in intact if row.digest == main.digest]
        may_change = [row for row in intact + edited if not row.frozen]
        return next(iter(same_picture + may_change), None)

    def _absorb_maps(self, texture: ReadTexture, known: _Row | None) -> None:
        """Maps that arrived before their colour map were textures of their own until now."""
        maps = {(file.entry.path, file.digest) for file in texture.files[1:]}
        for row in [row for row in self.unclaimed if (row.path, row.digest) in maps]:
            if row is not known and not row.frozen:
                remove_textures(self.change, textures.c.id == row.id)
                self.unclaimed.remove(row)

    def _free_name(self, texture: ReadTexture, *, own: str | None = None) -> str:
        return free_name(self.connection, self.collection_id, texture.name, len(texture.files), own)

    def _is_lost(self, key: str) -> bool:
        return not self.library.store.exists(key) if self.lost is None else key in self.lost

    def _write_files(self, texture_id: int, texture: ReadTexture, before: Sequence[_Row]) -> None:
        stored_before = {row.digest for row in before if not row.linked}
        folders_before = {row.path: row.folder_id for row in before}
        rows = {}
        for file in texture.files:
            linked = self.target.link and file.digest not in stored_before
            key = original_key(file.digest)
            if not linked and self._is_lost(key):
                self.library.store.write(key, file.entry.read_image())
            rows[file.entry.path] = {
                "texture_id": texture_id,
                "path": file.entry.path,
                "role": file.role,
                "digest": file.digest,
                "size": file.entry.size,
                "stamp": file.entry.stamp,
                "folder_id": self.folder_id or folders_before.get(file.entry.path),
                "linked": linked,
            }
        current = {file.digest for file in texture.files}
        for row in before:
            replaced = row.path in rows or row.role == MAIN
            if row.digest in current or (replaced and row.linked):
                continue
            kept = row._asdict()
            if replaced:  # the library may hold the only copy of it
                stem, extension = splitext(row.path)
                kept |= {"role": EARLIER, "path": f"{stem} ({row.digest[:8]}){extension}"}
            rows[kept["path"]] = kept
        self.connection.execute(sa.insert(texture_files), list(rows.values()))
