from posixpath import splitext

import sqlalchemy as sa

from texsense.catalog.saving import numbered_names
from texsense.catalog.tables import textures


def free_name(
    connection: sa.Connection, collection_id: int, wanted: str, files: int, own: str | None = None
) -> str:
    """The wanted name, numbered if another texture has it. A material's has no extension."""
    stem, extension = splitext(wanted) if files == 1 else (wanted, "")
    taken = sa.select(textures.c.id).filter_by(collection_id=collection_id)
    return next(
        name
        for name in numbered_names(stem, extension)
        if name == own or connection.scalar(taken.filter_by(name=name)) is None
    )
