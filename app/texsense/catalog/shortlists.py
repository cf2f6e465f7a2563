"""Named, ordered picks of textures. They go by id, so they follow rescans and moves."""

from collections.abc import Sequence

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.catalog.browse import MAX_ID, TEXTURES, as_texture, require_textures
from texsense.catalog.download import MAX_TOGETHER, Download, open_together
from texsense.catalog.links import TextureItem, as_item
from texsense.catalog.tables import shortlist_textures as kept
from texsense.catalog.tables import shortlists, textures
from texsense.errors import BadInput, Conflict, NotFound, TooLarge
from texsense.runtime.database import insert_or_ignore
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name

# A shortlist's id, or its name.
Which = int | str


class ShortlistSummary(BaseModel):
    id: int
    name: str
    textures: int


class Shortlist(BaseModel):
    id: int
    name: str
    items: list[TextureItem]
    download_url: str


def list_shortlists(library: Library) -> list[ShortlistSummary]:
    """Oldest first."""
    query = sa.select(shortlists, sa.func.count(kept.c.texture_id).label("textures"))
    query = query.outerjoin(kept).group_by(*shortlists.c).order_by(shortlists.c.id)
    with library.database.read() as connection:
        return [ShortlistSummary(**row._asdict()) for row in connection.execute(query)]


def get_shortlist(library: Library, which: Which) -> Shortlist:
    with library.database.read() as connection:
        return _describe(connection, _find(connection, which, lock=False))


def create_shortlist(
    library: Library, name: str, ids: Sequence[int] = (), *, exist_ok: bool = False
) -> Shortlist:
    """With `exist_ok`, a shortlist of that name gets the textures added."""
    name = checked_name(name, field="name")
    with library.database.write() as connection:
        insert = insert_or_ignore(connection, shortlists).values(name=name)
        if connection.scalar(insert.returning(shortlists.c.id)) is None and not exist_ok:
            raise _taken(name)
        return _append(connection, _find(connection, name), ids)


def add_textures(library: Library, which: Which, ids: Sequence[int]) -> Shortlist:
    """At the end. Those that are there already stay where they are."""
    with library.database.write() as connection:
        return _append(connection, _find(connection, which), ids)


def remove_textures(library: Library, which: Which, ids: Sequence[int]) -> Shortlist:
    """They stay in the library."""
    with library.database.write() as connection:
        shortlist_id = _find(connection, which)
        _require_kept(_order(connection, shortlist_id), ids)
        delete = sa.delete(kept).filter_by(shortlist_id=shortlist_id)
        connection.execute(delete.where(kept.c.texture_id.in_(set(ids))))
        return _describe(connection, shortlist_id)


def edit_shortlist(
    library: Library, which: Which, *, name: str | None = None, order: Sequence[int] = ()
) -> Shortlist:
    """`order` goes first and the rest follow, so nothing that was added meanwhile is lost."""
    with library.database.write() as connection:
        shortlist_id = _find(connection, which)
        if name is not None:
            name = checked_name(name, field="name")
            try:
                connection.execute(sa.update(shortlists).filter_by(id=shortlist_id), {"name": name})
            except sa.exc.IntegrityError as error:
                raise _taken(name) from error
        if order:
            before = _order(connection, shortlist_id)
            _require_kept(before, order)
            after = enumerate(dict.fromkeys([*order, *before]))
            connection.execute(
                sa.update(kept).filter_by(shortlist_id=shortlist_id, texture_id=sa.bindparam("id")),
                [{"id": texture_id, "position": position} for position, texture_id in after],
            )
        return _describe(connection, shortlist_id)


def delete_shortlist(library: Library, which: Which) -> Shortlist:
    """What it held. The textures stay in the library."""
    with library.database.write() as connection:
        deleted = _describe(connection, _find(connection, which))
        connection.execute(sa.delete(shortlists).filter_by(id=deleted.id))
        return deleted


def open_shortlist(library: Library, which: Which) -> Download:
    shortlist = get_shortlist(library, which)
    if not shortlist.items:
        raise Conflict(f"The shortlist {shortlist.name!r} is empty.", mend="Add textures first.")
    return open_together(library, [item.id for item in shortlist.items], shortlist.name)


def _find(connection: sa.Connection, which: Which, *, lock: bool = True) -> int:
    query = sa.select(shortlists.c.id)
    if isinstance(which, str):
        query = query.filter_by(name=checked_name(which, field="name"))
    else:
        query = query.filter_by(id=which if 0 < which <= MAX_ID else 0)
    found: int | None = connection.scalar(query.with_for_update() if lock else query)
    if found is None:
        newest = sa.select(shortlists.c.name).order_by(shortlists.c.id.desc()).limit(20)
        known = ", ".join(connection.scalars(newest))
        raise NotFound(
            f"There is no shortlist {which!r}.",
            field="name" if isinstance(which, str) else "id",
            mend=f"The library has {known}." if known else "Make one first.",
        )
    return found


def _order(connection: sa.Connection, shortlist_id: int) -> dict[int, int]:
    """Each texture's position by its id, first to last."""
    query = sa.select(kept.c.texture_id, kept.c.position).filter_by(shortlist_id=shortlist_id)
    return {row.texture_id: row.position for row in connection.execute(query.order_by("position"))}


def _append(connection: sa.Connection, shortlist_id: int, ids: Sequence[int]) -> Shortlist:
    before = _order(connection, shortlist_id)
    new = [texture_id for texture_id in dict.fromkeys(ids) if texture_id not in before]
    if len(before) + len(new) > MAX_TOGETHER:
        raise TooLarge(
            f"A shortlist holds {MAX_TOGETHER:,} textures at most.",
            field="textures",
            mend="Remove some, or start another shortlist.",
        )
    # Holds off their deletion until this is committed.
    wanted = textures.c.id.in_([texture_id for texture_id in new if 0 < texture_id <= MAX_ID])
    connection.execute(sa.select(textures.c.id).where(wanted).with_for_update(read=True)).all()
    if require_textures(connection, new):
        places = enumerate(new, max(before.values(), default=0) + 1)
        rows = [{"texture_id": texture_id, "position": place} for place, texture_id in places]
        connection.execute(sa.insert(kept).values(shortlist_id=shortlist_id), rows)
    return _describe(connection, shortlist_id)


def _describe(connection: sa.Connection, shortlist_id: int) -> Shortlist:
    own = TEXTURES.join(kept, kept.c.texture_id == textures.c.id)
    own = own.where(kept.c.shortlist_id == shortlist_id).order_by(kept.c.position)
    return Shortlist(
        id=shortlist_id,
        name=connection.execute(sa.select(shortlists.c.name).filter_by(id=shortlist_id)).one()[0],
        items=[as_item(as_texture(row)) for row in connection.execute(own)],
        download_url=f"/shortlists/{shortlist_id}/download",
    )


def _require_kept(present: dict[int, int], ids: Sequence[int]) -> None:
    if absent := [texture_id for texture_id in ids if texture_id not in present]:
        raise BadInput(
            f"Texture {absent[0]} is not on this shortlist.", field="textures", mend="Check the id."
        )


def _taken(name: str) -> Conflict:
    return Conflict(
        f"There is a shortlist {name!r} already.", field="name", mend="Choose another name."
    )
