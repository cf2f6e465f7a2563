"""Puts a library's files into an archive while other processes add and delete them."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import sqlalchemy as sa

from texsense.runtime.library import Library
from texsense.runtime.store import chunks_in
from texsense.workflows.backup.archive import FILES, OtherContent, Writer
from texsense.workflows.backup.records import Progress
from texsense.workflows.backup.references import Reference, references

_NOTES = """
CREATE TABLE copied (key PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE wanted (key, owner, name, sha256, linked_path);
CREATE INDEX wanted_keys ON wanted (key);
CREATE TABLE missed (key, owner, PRIMARY KEY (key, owner)) WITHOUT ROWID;
"""
_NOT_COPIED = "NOT EXISTS (SELECT 1 FROM copied WHERE copied.key = {})"


class Gatherer:
    """A file is deleted only after its row, and ids never come again.

    So a file that is absent twice for the same row was lost, and not just deleted meanwhile.
    """

    def __init__(self, library: Library, archive: Writer, notes: sqlite3.Connection) -> None:
        self._library = library
        self._archive = archive
        self._notes = notes
        self.count = 0
        notes.executescript(_NOTES)

    def plan(self, connection: sa.Connection) -> None:
        """Notes the files that this moment needs and the archive lacks."""
        self._notes.execute("DELETE FROM wanted")
        insert = f"INSERT INTO wanted SELECT ?1, ?2, ?3, ?4, ?5 WHERE {_NOT_COPIED.format('?1')}"
        self._notes.executemany(insert, references(connection))

    def copy(self, progress: Progress) -> bool:
        """False if a file may have been deleted since the plan, which takes another to tell."""
        [total] = self._notes.execute("SELECT count(*) FROM wanted").fetchone()
        for done, row in enumerate(self._notes.execute("SELECT * FROM wanted ORDER BY rowid")):
            progress("Copying files", done, total)
            if not self.has((wanted := Reference(*row)).key) and self._copy(wanted):
                self._notes.execute("INSERT INTO copied VALUES (?)", (wanted.key,))
                self.count += 1
        newly = self._notes.execute(f"INSERT OR IGNORE INTO missed {_lacking('key, owner')}")
        return newly.rowcount == 0

    def has(self, key: str) -> bool:
        return bool(self._notes.execute("SELECT 1 FROM copied WHERE key = ?", (key,)).fetchone())

    def missing(self) -> Iterator[str]:
        return (name for (name,) in self._notes.execute(_lacking("name")))

    def name_if_missing(self, key: str) -> str | None:
        found = self._notes.execute(f"{_lacking('name')} AND key = ?", (key,)).fetchone()
        return found[0] if found else None

    def _copy(self, wanted: Reference) -> bool:
        try:
            with self._open(wanted) as stream:
                self._archive.add(FILES + wanted.key, chunks_in(stream), sha256=wanted.sha256)
        except FileNotFoundError, OtherContent:
            return False
        return True

    def _open(self, wanted: Reference) -> BinaryIO:
        if wanted.linked_path is None:
            return self._library.store.open(wanted.key)
        try:
            return Path(wanted.linked_path).open("rb")
        except OSError as error:  # a drive that is away must not stop the rest
            raise FileNotFoundError(wanted.linked_path) from error


def _lacking(columns: str) -> str:
    absent = _NOT_COPIED.format("wanted.key")
    return f"SELECT {columns} FROM wanted WHERE owner IS NOT NULL AND {absent}"
