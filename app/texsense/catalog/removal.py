"""Takes textures out of the catalog. Linked originals are never touched."""

import sqlalchemy as sa

from texsense.catalog.files import original_key, rendition_key
from texsense.catalog.renditions import PREVIEW_SIDE, THUMBNAIL_SIDE
from texsense.catalog.tables import deleted_textures, texture_files, textures
from texsense.features.cache import forget_features
from texsense.runtime.database import Change, in_batches
from texsense.runtime.library import Library


def remove_textures(change: Change, which: sa.ColumnElement[bool]) -> tuple[int, list[str]]:
    """How many went, and the digests to give to release_files() once the change is committed."""
    connection = change.connection
    digests = sa.select(texture_files.c.digest).join(textures).where(which).distinct()
    released = list(connection.scalars(digests))
    gone = sa.select(*textures.c["id", "collection_id", "digest"], sa.literal(change.revision))
    connection.execute(
        sa.insert(deleted_textures).from_select(deleted_textures.c.keys(), gone.where(which))
    )
    return connection.execute(sa.delete(textures).where(which)).rowcount, released


def release_files(library: Library, digests: list[str]) -> None:
    """Deletes what no texture uses any more."""
    files = texture_files.c
    for batch in in_batches(digests, 200):
        library.check_store()
        # Within a change, so that no import can begin to use a file as it goes.
        with library.database.change() as change:
            uses = change.connection.execute(
                sa.select(files.digest, files.linked).where(files.digest.in_(batch))
            ).all()
            unstored = set(batch) - {use.digest for use in uses if not use.linked}
            unused = sorted(set(batch) - {use.digest for use in uses})
            forget_features(change.connection, unused)
            sides = (THUMBNAIL_SIDE, PREVIEW_SIDE)
            renditions = [rendition_key(digest, side) for digest in unused for side in sides]
            library.store.delete_all([*map(original_key, unstored), *renditions])
