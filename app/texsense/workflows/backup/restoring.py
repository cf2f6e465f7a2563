"""Restores a backup: files go in beside the library's own, then one transaction swaps the rows.

A key always names the same content, so the old library is whole until that transaction commits.
"""

import logging
import os
import sqlite3
from pathlib import Path
from typing import IO, cast

import sqlalchemy as sa

from texsense.features.descriptors import IndexedDescriptor, descriptors
from texsense.runtime.failures import StoreFailure
from texsense.runtime.library import Library
from texsense.runtime.tables import library_state
from texsense.workflows.backup.archive import FILES, check_name
from texsense.workflows.backup.checking import check, members_of, open_backup
from texsense.workflows.backup.records import Listing, Progress, Restored, unreported
from texsense.workflows.backup.references import keys_in_use, linked_paths
from texsense.workflows.backup.rows import explained, find_tables
from texsense.workflows.backup.scratch import migrated_database, notebook, scratch_folder
from texsense.workflows.backup.swapping import keep_writers_out, swap_rows
from texsense.workflows.backup.vacancy import await_silence, require_empty, require_silence

# Keys to delete at the end, unless the library that stands then uses them.
_NOTES = "CREATE TABLE spare (key PRIMARY KEY) WITHOUT ROWID"
_NOTE_SPARE = "INSERT OR IGNORE INTO spare VALUES (?)"
_DELETED_AT_ONCE = 1000

logger = logging.getLogger(__name__)


def restore(
    library: Library, path: Path, *, replace: bool = False, progress: Progress = unreported
) -> Restored:
    with (
        explained("Nothing was restored"),
        open_backup(path) as file,
        scratch_folder(library) as scratch,
    ):
        if not replace:
            with library.database.read() as connection:
                require_empty(connection)
        library.accept_store(only_if_first=True)  # a library that moves may keep its store
        library.check_store()
        heard_at = await_silence(library)
        backup = check(file, progress, unpack_to=scratch / "library.sqlite")
        with (
            migrated_database(scratch / "library.sqlite") as database,
            database.read() as source,
            notebook(scratch) as notes,
        ):
            for key in keys_in_use(source):
                check_name(key)
            tables, away = find_tables(source), _out_of_reach(source)
            notes.execute(_NOTES)
            try:
                _store_files(library, file, notes, progress, scratch)
                with library.database.write(slow=True) as target:
                    keep_writers_out(target, tables)
                    require_silence(target, since=heard_at)
                    if not replace:
                        require_empty(target)
                    notes.executemany(_NOTE_SPARE, zip(keys_in_use(target)))
                    stopped = swap_rows(tables, source, target, progress)
            finally:
                _sweep(library, notes)
    for name, key in backup.indexed.items():
        if isinstance(descriptor := descriptors().get(name), IndexedDescriptor):
            descriptor.note_cache_key(library, key)
    return Restored(**dict(backup), stopped_jobs=stopped, linked_out_of_reach=away)


def _out_of_reach(source: sa.Connection) -> Listing:
    away = Listing()
    for path in map(str, linked_paths(source)):
        if not os.path.isfile(path):  # noqa: PTH113 - pathlib raises for a forbidden folder
            away.add(path)
    return away


def _store_files(
    library: Library, file: IO[bytes], notes: sqlite3.Connection, progress: Progress, scratch: Path
) -> None:
    """A file that is there is written again, which mends it if it was damaged."""
    for member in members_of(file, "Restoring files", progress, scratch):
        if member.name.startswith(FILES):
            key = member.name.removeprefix(FILES)
            if not library.store.exists(key):  # else another database may share this store
                notes.execute(_NOTE_SPARE, (key,))
            library.store.write(key, cast(IO[bytes], member))


def _sweep(library: Library, notes: sqlite3.Connection) -> None:
    """Takes away the old library's files or, after a failure, the new ones."""
    try:
        with library.database.write(slow=True) as connection:
            # As a change does, so that no import can begin to use a file as it goes.
            connection.execute(sa.select(library_state).with_for_update())
            notes.executemany("DELETE FROM spare WHERE key = ?", zip(keys_in_use(connection)))
            spare = notes.execute("SELECT key FROM spare")
            while rows := spare.fetchmany(_DELETED_AT_ONCE):
                library.store.delete_all(key for (key,) in rows)
    except (OSError, sqlite3.Error, sa.exc.DBAPIError, StoreFailure) as error:
        logger.warning("Files that nothing uses were left in the store: %s", error)
