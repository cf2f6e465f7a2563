"""Deletes textures, and their ratings only with consent."""

from collections.abc import Sequence

import sqlalchemy as sa

from texsense.catalog.browse import get_collection_id, require_textures
from texsense.catalog.removal import release_files, remove_textures
from texsense.catalog.tables import collections, textures
from texsense.errors import Conflict
from texsense.ratings.means import is_rated
from texsense.runtime.database import Change
from texsense.runtime.jobs.records import cancel_job, list_jobs
from texsense.runtime.library import Library


def delete_textures(library: Library, ids: Sequence[int], *, confirm: bool = False) -> int:
    with library.database.change() as change:
        require_textures(change.connection, ids)
        deleted, digests = _remove(change, textures.c.id.in_(ids), confirm)
    release_files(library, digests)
    return deleted


def delete_collection(library: Library, name: str, *, confirm: bool = False) -> int:
    with library.database.change() as change:
        collection_id = get_collection_id(change.connection, name)
        deleted, digests = _remove(change, textures.c.collection_id == collection_id, confirm)
        change.connection.execute(sa.delete(collections).filter_by(id=collection_id))
    # An import that was interrupted would otherwise resume later, and bring it all back.
    for job in list_jobs(library, unfinished=True):
        if job.kind in ("import", "rescan") and job.params["collection"] == name:
            cancel_job(library, job.id)
    release_files(library, digests)
    return deleted


def _remove(change: Change, which: sa.ColumnElement[bool], confirm: bool) -> tuple[int, list[str]]:
    rated = change.connection.scalars(sa.select(textures.c.name).where(which, is_rated())).all()
    if rated and not confirm:
        subject = f"{rated[0]} has" if len(rated) == 1 else f"{len(rated)} of these textures have"
        raise Conflict(
            f"{subject} ratings, which would be deleted too.",
            field="confirm",
            mend="Confirm to delete both.",
        )
    return remove_textures(change, which)
