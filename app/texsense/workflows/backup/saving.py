"""Writes a backup of one moment of a library, without holding up its writers."""

import zlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile

import sqlalchemy as sa

from texsense.catalog.files import original_key
from texsense.catalog.tables import texture_files
from texsense.errors import Unavailable
from texsense.features.descriptors import IndexedDescriptor, descriptors
from texsense.runtime.library import Library
from texsense.runtime.migrate import known_schemas
from texsense.runtime.store import chunks_in
from texsense.workflows.backup import archive as names
from texsense.workflows.backup.archive import Writer, keys_in
from texsense.workflows.backup.destination import choose_path, published, set_aside
from texsense.workflows.backup.gathering import Gatherer
from texsense.workflows.backup.records import (
    FORMAT,
    Contents,
    Header,
    Listing,
    Progress,
    Saved,
    unreported,
)
from texsense.workflows.backup.references import TAKEN_IN, linked_paths, streamed
from texsense.workflows.backup.rows import explained, find_tables, replace_rows
from texsense.workflows.backup.scratch import migrated_database, notebook, scratch_folder

_MOST_TRIES = 50


def back_up(
    library: Library, path: Path, *, replace: bool = False, progress: Progress = unreported
) -> Saved:
    library.check_store()
    path = choose_path(path)
    header = Header(format=FORMAT, release=version("texsense"), schema_version=known_schemas()[-1])
    with (
        explained("No backup was made"),
        scratch_folder(library) as scratch,
        published(path, library, replace=replace) as file,
        TemporaryFile(dir=scratch) as checksums,
        notebook(scratch) as notes,
    ):
        archive = Writer(file, checksums)
        archive.add(names.HEADER, [header.model_dump_json(indent=2).encode()])
        gatherer, indexed = Gatherer(library, archive, notes), _indexed(library)
        with migrated_database(scratch / "library.sqlite") as database, database.write() as copy:
            created_at, rows = _copy_one_moment(library, gatherer, copy, progress)
            _unlink_taken_in(copy, gatherer)
            linked = _add_list(archive, names.LINKED, linked_paths(copy))
        missing = _add_list(archive, names.MISSING, gatherer.missing())
        progress("Compressing the tables", 0, 0)
        archive.add(names.DATABASE, _gzipped(scratch / "library.sqlite"))
        contents = Contents(
            created_at=created_at,
            rows=rows,
            files=gatherer.count,
            indexed=indexed,
            linked=linked,
            missing=missing,
        )
        archive.add(names.CONTENTS, [contents.model_dump_json(indent=2).encode()])
        archive.finish()
        kept = str(set_aside(path)) if _holds_what_is_lost(path, gatherer, missing) else None
    size = path.stat().st_size
    return Saved(**dict(header), **dict(contents), file=str(path), bytes=size, kept=kept)


def _copy_one_moment(
    library: Library, gatherer: Gatherer, copy: sa.Connection, progress: Progress
) -> tuple[datetime, dict[str, int]]:
    """Most files go first, outside any transaction, as that can take hours."""
    tables = find_tables(copy)
    with library.database.read() as connection:
        gatherer.plan(connection)
    gatherer.copy(progress)
    for _ in range(_MOST_TRIES):
        with library.database.read() as connection:
            now = datetime.now(UTC)
            gatherer.plan(connection)
            if gatherer.copy(unreported):
                return now, replace_rows(tables, connection, copy, progress)
    raise Unavailable(
        "No backup was made: files were deleted faster than it could copy them.", mend="Try again."
    )


def _holds_what_is_lost(earlier: Path, gatherer: Gatherer, missing: Listing) -> bool:
    """A scheduled backup would replace the earlier one just when that is needed."""
    if not gatherer.count:  # as from the wrong data folder
        return any(keys_in(earlier))
    return bool(missing.count) and any(map(gatherer.name_if_missing, keys_in(earlier)))


def _unlink_taken_in(copy: sa.Connection, gatherer: Gatherer) -> None:
    query = sa.select(*texture_files.c["texture_id", "path", "digest"]).where(TAKEN_IN)
    for texture_id, path, digest in streamed(copy, query):
        if gatherer.has(original_key(digest)):
            own = sa.update(texture_files).filter_by(texture_id=texture_id, path=path)
            copy.execute(own.values(linked=False))


def _indexed(library: Library) -> dict[str, str]:
    return {
        name: key
        for name, descriptor in descriptors().items()
        if isinstance(descriptor, IndexedDescriptor) and (key := descriptor.cache_key(library))
    }


def _add_list(archive: Writer, name: str, items: Iterable[object]) -> Listing:
    listing = Listing()

    def lines() -> Iterator[bytes]:
        for item in map(str, items):
            listing.add(item)
            yield f"{item}\n".encode()

    archive.add(name, lines())
    return listing


def _gzipped(path: Path) -> Iterator[bytes]:
    compressor = zlib.compressobj(level=1, wbits=31)
    with path.open("rb") as file:
        yield from map(compressor.compress, chunks_in(file))
    yield compressor.flush()
