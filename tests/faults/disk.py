import errno
import sqlite3
from contextlib import closing

import pytest


class Disk:
    def __init__(self, folder):
        self.folder = folder
        self._ballast = folder / "ballast"

    def fill(self):
        self.empty_the_logs()
        self.take_the_rest()

    def empty_the_logs(self):
        """SQLite would write on in the room that they have."""
        for log in self.folder.rglob("*-wal"):
            with closing(sqlite3.connect(str(log).removesuffix("-wal"), timeout=60)) as database:
                while database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    pass

    def take_the_rest(self, *, leaving=0):
        with self._ballast.open("ab", buffering=0) as file:
            with pytest.raises(OSError, match=f"Errno {errno.ENOSPC}"):
                _write_for_ever(file)
            file.truncate(file.tell() - leaving)

    def make_room(self):
        self._ballast.unlink()


def _write_for_ever(file):
    while True:
        file.write(bytes(1 << 20))
