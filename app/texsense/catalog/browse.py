"""Reads and relabels what is in the catalog."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from texsense.catalog.tables import collections, folders, predictions, textures
from texsense.errors import NotFound
from texsense.runtime.database import current_revision, in_batches
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name

MAX_ID = 2**31 - 1


@dataclass(frozen=True)
class PredictedLabel:
    label: str
    probability: float
    model: str
    version: int


@dataclass(frozen=True)
class Texture:
    id: int
    name: str
    # A person's, given by hand or by a folder's name.
    label: str | None
    digest: str
    format: str
    width: int
    height: int
    plain: bool
    collection: str
    predicted: PredictedLabel | None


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
    predicted: list[LabelCount]


# A prediction gives way to a person's label, and lapses when the picture is edited.
PREDICTION_HOLDS = sa.and_(
    predictions.c.texture_id == textures.c.id,
    predictions.c.digest == textures.c.digest,
    textures.c.label.is_(None),
)
# What a filter on labels looks at.
ANY_LABEL = sa.func.coalesce(textures.c.label, predictions.c.label)

_OWN = textures.c["id", "name", "label", "digest", "format", "width", "height", "plain"]
_PREDICTED = predictions.c["label", "probability", "model", "version"]
TEXTURES = sa.select(*_OWN, collections.c.name, *_PREDICTED).select_from(
    textures.join(collections).outerjoin(predictions, PREDICTION_HOLDS)
)
_TEXTURES_BY_ID = TEXTURES.where(textures.c.id.in_(sa.bindparam("ids", expanding=True)))
_WITH_PREDICTIONS = textures.outerjoin(predictions, PREDICTION_HOLDS)
_COUNTED: WeakKeyDictionary[Library, tuple[int, Sequence[Sequence[Any]]]] = WeakKeyDictionary()


def as_texture(row: Sequence[Any]) -> Texture:
    """From a row of TEXTURES."""
    *own, label, probability, model, version = row
    predicted = None if label is None else PredictedLabel(label, probability, model, version)
    return Texture(*own, predicted=predicted)  # type: ignore[misc]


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
    given: dict[int, Counter[str | None]] = defaultdict(Counter)
    predicted: dict[int, Counter[str | None]] = defaultdict(Counter)
    with library.database.read() as connection:
        for collection_id, label, guess, count in _label_counts(library, connection):
            given[collection_id][label] += count
            predicted[collection_id][guess] += count
        names = connection.execute(sa.select(collections.c.name, collections.c.id)).all()
        rescannable = set(connection.scalars(sa.select(folders.c.collection_id)))

    def listed(labels: Counter[str | None]) -> list[LabelCount]:
        return [LabelCount(label, labels[label]) for label in sorted(filter(None, labels))]

    return [
        Collection(name, given[n].total(), n in rescannable, listed(given[n]), listed(predicted[n]))
        for name, n in sorted(names)
    ]


def _label_counts(library: Library, connection: sa.Connection) -> Sequence[Sequence[Any]]:
    """Kept until a change, since pages ask for them and counting reads every texture."""
    revision, counted = current_revision(connection), _COUNTED.get(library)
    if counted is None or counted[0] != revision:
        grouped = (textures.c.collection_id, textures.c.label, predictions.c.label)
        counts = sa.select(*grouped, sa.func.count()).select_from(_WITH_PREDICTIONS)
        counted = revision, connection.execute(counts.group_by(*grouped)).all()
        _COUNTED[library] = counted
    return counted[1]


def get_textures(connection: sa.Connection, ids: Sequence[int]) -> dict[int, Texture]:
    """Unknown ids are left out."""
    possible = [texture_id for texture_id in ids if 0 <= texture_id <= MAX_ID]
    return {
        row[0]: as_texture(row)
        for batch in in_batches(possible)
        for row in connection.execute(_TEXTURES_BY_ID, {"ids": batch}).all()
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
    predicted: bool | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> tuple[int, list[Texture]]:
    """The number that match, and a page of them by id."""
    with library.database.read() as connection:
        conditions = matching(connection, collection=collection, label=label, name=name)
        if predicted is not None:
            lacks = predictions.c.label.is_(None)
            conditions.append(~lacks if predicted else lacks)
        # Counting and passing over rows is several times quicker without joins.
        source = textures if label is None and predicted is None else _WITH_PREDICTIONS
        found = sa.select(textures.c.id).select_from(source).where(*conditions)
        total = connection.execute(found.with_only_columns(sa.func.count())).scalar_one()
        page = found.order_by(textures.c.id).limit(limit).offset(offset).correlate(None)
        rows = connection.execute(TEXTURES.where(textures.c.id.in_(page)).order_by(textures.c.id))
        return total, list(map(as_texture, rows))


def matching(
    connection: sa.Connection,
    *,
    collection: str | None = None,
    label: str | None = None,
    name: str | None = None,
) -> list[sa.ColumnElement[bool]]:
    """Conditions on TEXTURES. `label` may be a predicted one, and `name` any part of a name."""
    conditions = []
    if collection is not None:
        conditions.append(textures.c.collection_id == get_collection_id(connection, collection))
    if label is not None:
        conditions.append(ANY_LABEL.in_([checked_name(label, field="label")]))
    if name and name.strip():
        part = checked_name(name, field="name")
        conditions.append(textures.c.name.icontains(part, autoescape=True))
    return conditions


def relabel(library: Library, ids: Sequence[int], label: str | None) -> list[Texture]:
    label = checked_name(label, field="label") if label else None
    with library.database.change() as change:
        require_textures(change.connection, ids)
        update = sa.update(textures).values(label=label, relabelled=True, revision=change.revision)
        forget = sa.delete(predictions)
        for batch in in_batches(ids):
            change.connection.execute(update.where(textures.c.id.in_(batch)))
            change.connection.execute(forget.where(predictions.c.texture_id.in_(batch)))
        return require_textures(change.connection, ids)
