"""Reads and relabels what is in the catalog."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from texsense.catalog.tables import collections, folders, textures
from texsense.errors import NotFound
from texsense.runtime.database import in_batches
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name

MAX_ID = 2**31 - 1


@dataclass(frozen=True)
class Texture:
    id: int
    name: str
    label: str | None
    digest: str
    format: str
    width: int
    height: int
    plain: bool
    collection: str


@dataclass(frozen=True)
class LabelCount:
    name: str
    textures: int


@dataclass(frozen=True)
class Collection:
    name: str
    textures: int
    rescannable: bool
    labels: list[LabelCount]


_TEXTURES = sa.select(
    *textures.c["id", "name", "label", "digest", "format", "width", "height", "plain"],
    collections.c.name.label("collection"),
).join_from(textures, collections)


def get_collection_id(connection: sa.Connection, name: str) -> int:
    named = collections.c.name == checked_name(name, field="collection")
    collection_id: int | None = connection.scalar(sa.select(collections.c.id).where(named))
    if collection_id is None:
        known = connection.scalars(sa.select(collections.c.name).order_by("name").limit(20)).all()
        raise NotFound(
            f"There is no collection {name!r}.",
            field="collection",
            mend=f"Use one of {', '.join(known)}." if known else "Import some textures first.",
        )
    return collection_id


def list_collections(library: Library) -> list[Collection]:
    grouped = (collections.c.name, textures.c.label)
    counts = sa.select(*grouped, sa.func.count(textures.c.id)).outerjoin_from(collections, textures)
    by_collection: dict[str, dict[str | None, int]] = defaultdict(dict)
    with library.database.read() as connection:
        for name, label, count in connection.execute(counts.group_by(*grouped)):
            by_collection[name][label] = count
        rescannable = set(connection.scalars(sa.select(collections.c.name).join(folders)))
    return [
        Collection(
            name,
            sum(labels.values()),
            name in rescannable,
            [LabelCount(label, labels[label]) for label in sorted(filter(None, labels))],
        )
        for name, labels in sorted(by_collection.items())
    ]


def get_textures(connection: sa.Connection, ids: Sequence[int]) -> dict[int, Texture]:
    """Unknown ids are left out."""
    possible = [texture_id for texture_id in ids if 0 <= texture_id <= MAX_ID]
    return {
        row.id: Texture(**row._mapping)
        for batch in in_batches(possible)
        for row in connection.execute(_TEXTURES.where(textures.c.id.in_(batch)))
    }


def require_textures(connection: sa.Connection, ids: Sequence[int]) -> list[Texture]:
    found = get_textures(connection, ids)
    for texture_id in ids:
        if texture_id not in found:
            raise NotFound(f"There is no texture {texture_id}.", field="id", mend="Check the id.")
    return list(found.values())


def get_texture(library: Library, texture_id: int) -> Texture:
    with library.database.read() as connection:
        return require_textures(connection, [texture_id])[0]


def list_textures(
    library: Library,
    *,
    collection: str | None = None,
    label: str | None = None,
    name: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> tuple[int, list[Texture]]:
    """The number that match, and a page of them by id. `name` may be any part of a name."""
    with library.database.read() as connection:
        query = _TEXTURES
        if collection is not None:
            query = query.where(collections.c.id == get_collection_id(connection, collection))
        if label is not None:
            query = query.where(textures.c.label == checked_name(label, field="label"))
        if name and name.strip():
            part = checked_name(name, field="name")
            query = query.where(textures.c.name.icontains(part, autoescape=True))
        total = connection.execute(query.with_only_columns(sa.func.count())).scalar_one()
        rows = connection.execute(query.order_by(textures.c.id).limit(limit).offset(offset))
        return total, [Texture(**row._mapping) for row in rows]


def relabel(library: Library, ids: Sequence[int], label: str | None) -> list[Texture]:
    label = checked_name(label, field="label") if label else None
    with library.database.change() as change:
        require_textures(change.connection, ids)
        update = sa.update(textures).values(label=label, relabelled=True, revision=change.revision)
        for batch in in_batches(ids):
            change.connection.execute(update.where(textures.c.id.in_(batch)))
        return require_textures(change.connection, ids)
