from dataclasses import dataclass

import sqlalchemy as sa

from texsense.catalog.browse import get_collection_id
from texsense.catalog.tables import collections, folders, texture_files
from texsense.runtime.database import Change, insert_or_ignore
from texsense.runtime.library import Library


@dataclass(frozen=True)
class Target:
    """Where an import's textures go, and how."""

    collection: str
    # The folder that they come from; None for a zip, an upload or a single file.
    location: str | None = None
    link: bool = False
    label_depth: int = 1


def list_folders(connection: sa.Connection, collection: str) -> list[Target]:
    """The folders that a collection's files came from, each with the options it had last."""
    in_use = sa.exists().where(texture_files.c.folder_id == folders.c.id)
    rows = connection.execute(
        sa.select(*folders.c["location", "link", "label_depth"])
        .join(collections)
        .where(collections.c.name == collection, in_use)
        .order_by(folders.c.id)
    )
    return [Target(collection, *row) for row in rows]


def linked_folders(library: Library, which: sa.ColumnElement[bool]) -> list[str]:
    """Where the linked files lie that meet a condition on `texture_files` or `folders`."""
    files = sa.exists().where(texture_files.c.folder_id == folders.c.id, texture_files.c.linked)
    with library.database.glance() as connection:
        query = sa.select(folders.c.location).where(files.where(which))
        return sorted(set(connection.scalars(query)))


def ensure_target(change: Change, target: Target) -> tuple[int, int | None]:
    """The ids of the collection and the folder."""
    connection = change.connection
    connection.execute(insert_or_ignore(connection, collections).values(name=target.collection))
    collection_id = get_collection_id(connection, target.collection)
    if target.location is None:
        return collection_id, None
    key = {"collection_id": collection_id, "location": target.location}
    options = {"link": target.link, "label_depth": target.label_depth}
    connection.execute(insert_or_ignore(connection, folders).values(key | options))
    update = sa.update(folders).filter_by(**key).values(options).returning(folders.c.id)
    return collection_id, connection.execute(update).scalar_one()
