"""Stores, accepts and clears predicted labels."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Annotated

import sqlalchemy as sa
from pydantic import BaseModel, Field

from texsense.catalog.browse import (
    PREDICTION_HOLDS,
    TEXTURES,
    PredictedLabel,
    Texture,
    as_texture,
    get_textures,
    matching,
    require_textures,
)
from texsense.catalog.revisions import stamp_textures
from texsense.catalog.tables import predictions, textures
from texsense.errors import BadInput
from texsense.runtime.database import Change, in_batches
from texsense.runtime.library import Library

MAX_IDS = 10_000

Probability = Annotated[float, Field(ge=0, le=1)]


class Selection(BaseModel, extra="forbid"):
    """The predicted labels that meet every condition."""

    collection: str | None = Field(default=None, examples=["scans"])
    id: list[int] = Field(default_factory=list, max_length=MAX_IDS, examples=[[]])
    label: str | None = Field(default=None, examples=["wood"])
    name: str | None = Field(default=None, description="Any part of the texture's name.")
    min_probability: Probability = Field(default=0, examples=[0.9])


def count_unlabelled(library: Library, collection: str) -> int:
    with library.database.read() as connection:
        query = _unlabelled(connection, collection).with_only_columns(sa.func.count())
        return connection.execute(query).scalar_one()


def next_unlabelled(library: Library, collection: str, *, after: int, limit: int) -> list[Texture]:
    """By id. A predicted label counts as none."""
    with library.database.read() as connection:
        query = _unlabelled(connection, collection).where(textures.c.id > after)
        return list(map(as_texture, connection.execute(query.order_by(textures.c.id).limit(limit))))


def store_predictions(library: Library, found: Mapping[Texture, PredictedLabel | None]) -> int:
    """Replaces the textures' predictions, and says how many have one now.

    A texture that was labelled, edited or deleted since it was read is left alone.
    """
    with library.database.change() as change:
        now = get_textures(change.connection, [texture.id for texture in found])
        still_open = {(each.id, each.digest) for each in now.values() if each.label is None}
        kept = [texture for texture in found if (texture.id, texture.digest) in still_open]
        _forget(change, [texture.id for texture in kept])
        rows = [
            {"texture_id": texture.id, "digest": texture.digest, **asdict(predicted)}
            for texture in kept
            if (predicted := found[texture])
        ]
        if rows:
            change.connection.execute(sa.insert(predictions), rows)
        return len(rows)


def accept_predictions(library: Library, selection: Selection) -> int:
    """Makes them the user's own labels, just as relabelling each texture would."""
    predicted = sa.select(predictions.c.label).where(PREDICTION_HOLDS).scalar_subquery()
    accept = sa.update(textures).values(label=predicted, relabelled=True)
    with library.database.change() as change:
        ids = _selected(change.connection, selection)
        for batch in in_batches(ids):
            change.connection.execute(accept.where(textures.c.id.in_(batch)))
        _forget(change, ids)
    return len(ids)


def clear_predictions(library: Library, selection: Selection) -> int:
    with library.database.change() as change:
        ids = _selected(change.connection, selection)
        _forget(change, ids)
    return len(ids)


def _unlabelled(connection: sa.Connection, collection: str) -> sa.Select[*tuple[int, ...]]:
    return TEXTURES.where(*matching(connection, collection=collection), textures.c.label.is_(None))


def _selected(connection: sa.Connection, selection: Selection) -> list[int]:
    if selection.collection is None and not selection.id:
        raise BadInput(
            "No textures are named.", field="collection", mend="Give a collection, or ids."
        )
    conditions = matching(
        connection, **selection.model_dump(include={"collection", "label", "name"})
    )
    if selection.id:
        require_textures(connection, selection.id)
        conditions.append(textures.c.id.in_(selection.id))
    query = TEXTURES.with_only_columns(textures.c.id)
    sure_enough = predictions.c.probability >= selection.min_probability
    return list(connection.scalars(query.where(sure_enough, *conditions)))


def _forget(change: Change, ids: Sequence[int]) -> None:
    for batch in in_batches(ids):
        change.connection.execute(sa.delete(predictions).where(predictions.c.texture_id.in_(batch)))
    stamp_textures(change, ids)
