"""Ties a database to the store that holds its files, by a mark that both of them keep."""

import uuid

import sqlalchemy as sa

from texsense.errors import Conflict
from texsense.runtime.database import Database, insert_or_ignore
from texsense.runtime.store import FileStore
from texsense.runtime.tables import file_store

# A folder, since a library that moves to another database may keep its store.
_MARKS = "libraries"
# For a library that has no mark yet: a folder of the store, and the rows that need it.
_NEEDS = {
    "originals": "SELECT 1 FROM texture_files WHERE NOT linked LIMIT 1",
    "models": "SELECT 1 FROM model_versions LIMIT 1",
}


def check_pair(database: Database, store: FileStore) -> None:
    """The first store that a database uses is its store from then on."""
    mark = _mark_of(database)
    if mark is None and _could_be_its_store(database, store):
        mark = pair(database, store, replace=False)
    if f"{_MARKS}/{mark}" not in store.keys_in(_MARKS):
        raise Conflict(
            "The file store is not the one that holds this database's files.",
            field="TEXSENSE_STORAGE_URL",
            mend="Give every process the same TEXSENSE_STORAGE_URL, or connect its drive. If the "
            "files are lost for good, `texsense doctor --accept-store` goes on with this store.",
        )


def pair(database: Database, store: FileStore, *, replace: bool = True) -> str | None:
    """Returns the database's mark."""
    store.keys_in(_MARKS)  # fails for a misspelt bucket, which some servers would make at a write
    own = uuid.uuid4().hex
    store.write(f"{_MARKS}/{own}", b"Texsense knows its file store by this file's name.\n")
    with database.write() as connection:
        if replace:
            connection.execute(sa.delete(file_store))
        connection.execute(insert_or_ignore(connection, file_store).values(slot=1, mark=own))
    if (mark := _mark_of(database)) != own:  # another process was quicker
        store.delete(f"{_MARKS}/{own}")
    return mark


def _mark_of(database: Database) -> str | None:
    with database.glance() as connection:
        mark: str | None = connection.scalar(sa.select(file_store.c.mark))
    return mark


def _could_be_its_store(database: Database, store: FileStore) -> bool:
    with database.read() as connection:
        needed = [folder for folder, rows in _NEEDS.items() if connection.scalar(sa.text(rows))]
    return all(map(store.has_folder, needed))
