from collections.abc import Iterable

import sqlalchemy as sa

from texsense.catalog.tables import textures
from texsense.runtime.database import Change, in_batches


def stamp_textures(change: Change, texture_ids: Iterable[int]) -> None:
    """Makes every searcher load these textures again."""
    for batch in in_batches(sorted(set(texture_ids))):
        change.connection.execute(
            sa.update(textures).where(textures.c.id.in_(batch)).values(revision=change.revision)
        )


def changed_after(revision: int | None) -> sa.ColumnElement[bool]:
    """A condition on `textures`. With None it holds for all of them."""
    if revision is None:
        return sa.true()
    # With one end open, SQLite takes a range for a quarter of the table and shuns the index.
    return textures.c.revision.between(revision + 1, 2**62)
