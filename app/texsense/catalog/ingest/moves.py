"""Follows files that were moved or renamed within a folder, by their content."""

from collections import defaultdict
from contextlib import suppress
from posixpath import basename

import sqlalchemy as sa

from texsense.catalog.files import digest_of
from texsense.catalog.ingest.naming import free_name
from texsense.catalog.ingest.plan import KnownFile, known_files
from texsense.catalog.ingest.target import Target
from texsense.catalog.pbr import MAIN, FileGroup, group_files
from texsense.catalog.scan import Source
from texsense.catalog.tables import texture_files, textures
from texsense.runtime.library import Library
from texsense.vision.decoding import UnreadableImage

# No file has this stamp, so the import goes on to bring a moved texture's label and maps along.
_UNREAD = -1


def follow_moves(library: Library, source: Source, target: Target) -> list[int]:
    """The ids of the textures that moved. All move at once, since one may take another's place."""
    moves = _find_moves(library, source, target) if target.location is not None else []
    if not moves:
        return []
    with library.database.change() as change:
        connection = change.connection
        for file, _ in moves:
            vacated = f"/{file.texture_id}"  # no texture's name begins with a slash
            connection.execute(
                sa.update(textures).filter_by(id=file.texture_id).values(name=vacated)
            )
        for file, group in moves:
            name = free_name(connection, file.collection_id, group["name"], len(group["files"]))
            connection.execute(
                sa.update(textures)
                .filter_by(id=file.texture_id)
                .values(name=name, revision=change.revision)
            )
            path = next(iter(group["files"]))
            own = texture_files.c.texture_id == file.texture_id
            connection.execute(sa.delete(texture_files).where(own).filter_by(path=path))
            connection.execute(
                sa.update(texture_files)
                .where(own)
                .filter_by(role=MAIN)
                .values(path=path, stamp=_UNREAD)
            )
    return [file.texture_id for file, _ in moves]


def _find_moves(
    library: Library, source: Source, target: Target
) -> list[tuple[KnownFile, FileGroup]]:
    mains = [file for file in known_files(library, target) if file.role == MAIN]
    if not mains:
        return []
    present = {(entry.path, entry.size, entry.stamp) for entry in source.entries}
    displaced = [file for file in mains if (file.path, file.size, file.stamp) not in present]
    if not displaced:
        return []
    settled = {file.path for file in mains if (file.path, file.size, file.stamp) in present}
    sizes = {file.size for file in displaced}
    entries = {entry.path: entry for entry in source.entries}
    places: dict[str, dict[str, FileGroup]] = defaultdict(dict)
    for group in group_files(entries):
        entry = entries[next(iter(group["files"]))]
        if entry.size in sizes and entry.path not in settled:
            with suppress(UnreadableImage):  # the import itself reports it
                places[digest_of(entry.read_image())][entry.path] = group

    moved = [file for file in displaced if not places[file.digest].pop(file.path, None)]
    moves = []
    for file in moved:
        if twins := places[file.digest]:
            namesakes = [path for path in twins if basename(path) == basename(file.path)]
            moves.append((file, twins.pop(min(namesakes or twins))))
    return moves
