"""Where a texture's files are: in the store under their digests, or linked where they lie."""

import hashlib
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import sqlalchemy as sa

from texsense.catalog.pbr import MAIN
from texsense.catalog.tables import folders, texture_files
from texsense.errors import NotFound
from texsense.runtime.library import Library

# The role of a stored file that a changed one has taken the place of.
EARLIER = "earlier"

_RESCAN = "Connect its drive, or rescan the collection if it was moved or edited."


@dataclass(frozen=True)
class TextureFile:
    path: str
    role: str
    digest: str
    size: int
    linked: bool
    location: str | None

    @property
    def linked_path(self) -> Path | None:
        return Path(self.location, self.path) if self.linked and self.location else None


def original_key(digest: str) -> str:
    return f"originals/{digest[:2]}/{digest}"


def rendition_key(digest: str, side: int) -> str:
    return f"renditions/{side}/{digest[:2]}/{digest}.jpg"


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def list_files(library: Library, texture_id: int) -> list[TextureFile]:
    """The main file comes first."""
    files = texture_files.c
    query = (
        sa.select(files.path, files.role, files.digest, files.size, files.linked)
        .add_columns(folders.c.location)
        .outerjoin(folders)
        .where(files.texture_id == texture_id)
        .order_by(files.role != MAIN, files.path)
    )
    with library.database.read() as connection:
        found = [TextureFile(*row) for row in connection.execute(query)]
    if not found:
        raise NotFound(f"There is no texture {texture_id}.", field="id")
    return found


def is_available(library: Library, file: TextureFile) -> bool:
    linked = file.linked_path
    return linked.is_file() if linked else library.store.exists(original_key(file.digest))


def open_file(library: Library, file: TextureFile) -> BinaryIO:
    """A main file has exactly the bytes that were imported: ratings and caches depend on them."""
    linked = file.linked_path
    try:
        opened = linked.open("rb") if linked else library.store.open(original_key(file.digest))
    except OSError as error:
        raise NotFound(
            f"The original of {file.path} is out of reach.",
            field="id",
            mend=_RESCAN if linked else "Import it again.",
        ) from error
    if linked and file.role == MAIN:
        with opened:
            opened = BytesIO(content := opened.read())
        if digest_of(content) != file.digest:
            raise NotFound(f"{file.path} has changed since its import.", field="id", mend=_RESCAN)
    return opened


def read_main_file(library: Library, texture_id: int) -> bytes:
    with open_file(library, list_files(library, texture_id)[0]) as opened:
        return opened.read()
