"""The slow part of an import, which runs in threads and outside any transaction."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from texsense.catalog.files import digest_of, original_key
from texsense.catalog.pbr import MAIN, FileGroup
from texsense.catalog.renditions import THUMBNAIL_SIDE, save_rendition
from texsense.catalog.scan import Entry, Skipped
from texsense.catalog.tables import textures
from texsense.features.cache import read_features
from texsense.features.measures import (
    IMPORT_FEATURES,
    MEASURED_SIDE,
    ImportFeatures,
    import_features,
)
from texsense.runtime.library import Library
from texsense.vision.decoding import UnreadableImage, decode

_DESCRIPTION = sa.select(*textures.c["digest", "format", "width", "height", "plain"]).where(
    textures.c.digest == sa.bindparam("digest")
)


@dataclass(frozen=True)
class ReadFile:
    entry: Entry
    role: str
    digest: str


@dataclass(frozen=True)
class ReadTexture:
    name: str
    # The columns of `textures` that describe the main file.
    description: dict[str, Any]
    features: ImportFeatures
    # The main file comes first.
    files: list[ReadFile] = field(default_factory=list)


def read_group(
    library: Library, entries: Mapping[str, Entry], group: FileGroup, *, link: bool
) -> tuple[ReadTexture | None, list[Skipped]]:
    texture = None
    skipped: list[Skipped] = []
    for path, role in group["files"].items():
        try:
            if path not in entries:
                raise UnreadableImage("The file went away during the import.")
            if texture is None and role != MAIN:
                raise UnreadableImage("The colour map of its material was skipped.")
            content = entries[path].read_image()
            digest = digest_of(content)
            texture = texture or ReadTexture(group["name"], *_describe(library, digest, content))
        except UnreadableImage as error:
            skipped.append({"file": path, "reason": str(error)})
            continue
        if not link and not library.store.exists(original_key(digest)):
            library.store.write(original_key(digest), content)
        texture.files.append(ReadFile(entries[path], role, digest))
    return texture, skipped


def _describe(
    library: Library, digest: str, content: bytes
) -> tuple[dict[str, Any], ImportFeatures]:
    with library.database.read() as connection:
        if twin := connection.execute(_DESCRIPTION, {"digest": digest}).first():
            cached = {key: read_features(connection, key, [digest]) for key in IMPORT_FEATURES}
            if all(cached.values()):
                return twin._asdict(), {key: found[digest] for key, found in cached.items()}
    picture = decode(content, min_side=MEASURED_SIDE)
    save_rendition(library, digest, picture.image, THUMBNAIL_SIDE)
    description = {
        "digest": digest,
        "format": picture.format,
        "width": picture.width,
        "height": picture.height,
        "plain": picture.plain,
    }
    return description, import_features(picture.image)
