"""The files that a database's rows refer to. A new kind of stored file must be added here."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from texsense.catalog.files import original_key, rendition_key
from texsense.catalog.pbr import MAIN
from texsense.catalog.renditions import PREVIEW_SIDE, THUMBNAIL_SIDE
from texsense.catalog.tables import collections, folders, texture_files, textures
from texsense.classifiers.registry import model_file_key
from texsense.classifiers.tables import model_versions
from texsense.ratings.means import is_rated
from texsense.studies.stimuli import stimulus_key
from texsense.studies.tables import study_stimuli

_IS_STIMULUS = is_rated() | sa.exists().where(study_stimuli.c.texture_id == textures.c.id)
# A condition on `texture_files`: linked files that a backup takes in.
TAKEN_IN = (
    texture_files.c.linked
    & (texture_files.c.role == MAIN)
    & sa.exists()
    .where(textures.c.id == texture_files.c.texture_id, _IS_STIMULUS)
    .correlate(texture_files)
)


class Reference(NamedTuple):
    key: str
    # The id of the row that needs the file. None for a file that may well be absent.
    owner: str | None = None
    # As users know it.
    name: str = ""
    sha256: str | None = None
    linked_path: str | None = None


def references(connection: sa.Connection) -> Iterator[Reference]:
    """What belongs in a backup. A key can come several times."""
    yield from _of_textures(connection)
    for row in streamed(connection, sa.select(*study_stimuli.c["id", "token", "name"])):
        yield Reference(stimulus_key(row.token), str(row.id), f"a study's copy of {row.name}")
    for row in streamed(connection, sa.select(model_versions)):
        digests: dict[str, str | None] = {model_file_key(row.id, file): None for file in row.files}
        if row.weights_key:
            digests[row.weights_key] = Path(row.weights_key).stem
        for key, digest in digests.items():
            yield Reference(key, row.id, f"{key}, of the model {row.name}", digest)


def keys_in_use(connection: sa.Connection) -> Iterator[str]:
    """With those of the pictures that can be made again."""
    yield from (reference.key for reference in references(connection))
    for (digest,) in streamed(connection, sa.select(textures.c.digest)):
        yield from (rendition_key(digest, side) for side in (THUMBNAIL_SIDE, PREVIEW_SIDE))


def linked_paths(connection: sa.Connection) -> Iterator[Path]:
    query = sa.select(folders.c.location, texture_files.c.path).join_from(texture_files, folders)
    query = query.where(texture_files.c.linked).order_by(*texture_files.primary_key)
    return (Path(*row) for row in streamed(connection, query))


def streamed(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> Iterator[Any]:
    with connection.execute(query.execution_options(yield_per=5000)) as rows:
        yield from rows


def _of_textures(connection: sa.Connection) -> Iterator[Reference]:
    query = (
        sa.select(*texture_files.c["texture_id", "path", "role", "digest", "linked"])
        .add_columns(collections.c.name, folders.c.location, TAKEN_IN.label("taken_in"))
        .select_from(texture_files.join(textures).join(collections))
        .outerjoin(folders, folders.c.id == texture_files.c.folder_id)
    )
    for row in streamed(connection, query):
        key, owner = original_key(row.digest), str(row.texture_id)
        if not row.linked:
            yield Reference(key, owner, f"{row.name}/{row.path}", row.digest)
            continue
        if row.taken_in:
            path = str(Path(row.location, row.path))
            yield Reference(key, owner, path, row.digest, path)
        if row.role == MAIN:  # the only picture there is, where the linked folder is not
            yield Reference(rendition_key(row.digest, THUMBNAIL_SIDE))
