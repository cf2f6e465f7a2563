"""Working space in the data folder, for what would not fit in memory."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from texsense.runtime.database import Database
from texsense.runtime.library import Library
from texsense.runtime.migrate import migrate


@contextmanager
def scratch_folder(library: Library) -> Iterator[Path]:
    """One backup or restore runs at a time, and clears away what a killed one left."""
    folder = library.settings.data_dir / "backup.partial"
    with FileLock(library.settings.data_dir / "backup.lock"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def migrated_database(file: Path) -> Iterator[Database]:
    """A backup's own database, which is whole in that one file afterwards."""
    database = Database(sa.URL.create("sqlite", database=str(file)).render_as_string())
    try:
        migrate(database, file.with_suffix(".lock"))
        database.engine.dispose()
        with database.engine.connect() as connection:  # a log would write everything twice
            connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
        yield database
    finally:
        database.engine.dispose()


@contextmanager
def notebook(folder: Path) -> Iterator[sqlite3.Connection]:
    """For sets of keys. Nothing in it is ever committed."""
    with closing(sqlite3.connect(folder / "notebook.sqlite")) as connection:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("PRAGMA synchronous = OFF")
        yield connection
