"""The slow part of an import, which any worker can do, outside any transaction."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from texsense.catalog.files import digest_of, original_key
from texsense.catalog.ingest.plan import Item
from texsense.catalog.pbr import MAIN
from texsense.catalog.renditions import THUMBNAIL_SIDE, save_rendition
from texsense.catalog.scan import Entry, Skipped, reopen
from texsense.catalog.tables import textures
from texsense.features.cache import read_features
from texsense.features.measures import (
    IMPORT_FEATURES,
    MEASURED_SIDE,
    ImportFeatures,
    features_as_json,
    features_from_json,
    import_features,
)
from texsense.runtime.jobs.places import require_seen
from texsense.runtime.library import Library
from texsense.vision.decoding import UnreadableImage, decode

Reopen = Callable[[Library, list[Any]], Entry]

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
    files: list[ReadFile]


def read_files(
    library: Library,
    items: Sequence[Item],
    *,
    link: bool,
    places: list[dict[str, Any]],
    reopen: Reopen = reopen,
) -> Iterator[dict[str, Any]]:
    """A chunk. It stores originals and thumbnails, and gives the rest for `texture_from`."""
    require_seen(places)
    for item in items:
        yield _read(library, item, reopen, link=link)


def texture_from(library: Library, item: Item, read: dict[str, Any], reopen: Reopen) -> ReadTexture:
    files = [
        ReadFile(reopen(library, record), role, read["files"][path])
        for (path, role), record in zip(item["files"].items(), item["records"], strict=True)
        if path in read["files"]
    ]
    return ReadTexture(
        item["name"], read["description"], features_from_json(read["features"]), files
    )


def _read(library: Library, item: Item, reopen: Reopen, *, link: bool) -> dict[str, Any]:
    digests: dict[str, str] = {}
    skipped: list[Skipped] = []
    read: dict[str, Any] = {"files": digests, "skipped": skipped}
    for (path, role), record in zip(item["files"].items(), item["records"], strict=True):
        try:
            if role != MAIN and not digests:
                raise UnreadableImage("The colour map of its material was skipped.")
            content = reopen(library, record).read_image()
            digest = digest_of(content)
            if role == MAIN:
                read["description"], features = _describe(library, digest, content)
                read["features"] = features_as_json(features)
        except UnreadableImage as error:
            skipped.append({"file": path, "reason": str(error)})
            continue
        if not link and not library.store.exists(original_key(digest)):
            library.store.write(original_key(digest), content)
        digests[path] = digest
    return read


def _describe(
    library: Library, digest: str, content: bytes
) -> tuple[dict[str, Any], ImportFeatures]:
    with library.database.glance() as connection:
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
