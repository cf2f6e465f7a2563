"""SQLite files that hold nothing of the users', so that a damaged one can simply go."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock

logger = logging.getLogger(__name__)


def discard_if_damaged(file: Path) -> None:
    # Under a lock, or a second process could delete the file that the first has made anew.
    with FileLock(f"{file}.lock"):
        if file.exists() and not _is_sound(file):
            logger.warning("%s was damaged, and is made again", file)
            for suffix in ("-wal", "-shm", ""):
                Path(f"{file}{suffix}").unlink(missing_ok=True)


def _is_sound(file: Path) -> bool:
    with closing(sqlite3.connect(file, timeout=120)) as connection:
        try:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                return False
            raise
