"""Ties a database to the store that holds its files, by a mark that both of them keep."""

import uuid

import sqlalchemy as sa

from texsense.errors import Conflict
from texsense.runtime.database import Database, insert_or_ignore
from texsense.runtime.store import FileStore
from texsense.runtime.tables import file_store

# A folder, since a library that moves to another database may keep its store.
_MARKS = "libraries"
_SOME_DIGESTS = sa.text("SELECT digest FROM texture_files WHERE NOT linked LIMIT 20")
_ANY_MODEL = sa.text("SELECT 1 FROM model_versions LIMIT 1")


def check_pair(database: Database, store: FileStore) -> None:
    """The first store that a database uses is its store from then on."""
    if mark_of(database) is None and _could_be_its_store(database, store):
        pair(database, store, replace=False)
    mark = mark_of(database)
    if f"{_MARKS}/{mark}" not in store.keys_in(_MARKS):
        raise Conflict(
            "The file store is not the one that holds this database's files.",
            field="TEXSENSE_STORAGE_URL",
            mend="Give every process the same TEXSENSE_DATABASE_URL and TEXSENSE_STORAGE_URL, or "
            "connect the store's drive. If the right store or database is lost for good, "
            "`texsense doctor --accept-store` goes on with these two.",
        )


def pair(database: Database, store: FileStore, *, replace: bool) -> None:
    if not replace and mark_of(database):
        return
    store.keys_in(_MARKS)  # fails for a misspelt bucket, which some servers would make at a write
    own = uuid.uuid4().hex
    store.write(f"{_MARKS}/{own}", b"Texsense knows its file store by this file's name.\n")
    with database.write() as connection:
        if replace:
            connection.execute(sa.delete(file_store))
        connection.execute(insert_or_ignore(connection, file_store).values(slot=1, mark=own))
    if mark_of(database) != own:  # another process was quicker
        store.delete(f"{_MARKS}/{own}")


def mark_of(database: Database) -> str | None:
    with database.glance() as connection:
        mark: str | None = connection.scalar(sa.select(file_store.c.mark))
    return mark


def _could_be_its_store(database: Database, store: FileStore) -> bool:
    """In another library's store, deleting a texture could delete that library's original."""
    with database.read() as connection:
        digests, has_models = connection.scalars(_SOME_DIGESTS).all(), connection.scalar(_ANY_MODEL)
    if digests:
        return any(store.exists(f"originals/{digest[:2]}/{digest}") for digest in digests)
    if store.keys_in(_MARKS) and any(map(store.has_folder, ("originals", "models"))):
        return False
    return not has_models or store.has_folder("models")
