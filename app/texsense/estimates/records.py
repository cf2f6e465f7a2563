"""Predictors and their estimates in the database."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from texsense.catalog.revisions import stamp_textures
from texsense.catalog.tables import textures
from texsense.estimates.predictor import Card, Floats, Predictor
from texsense.estimates.tables import estimates, predictors
from texsense.ratings.tables import groups
from texsense.runtime.database import Change, in_batches, insert_or_ignore


class Record(NamedTuple):
    inputs: str = ""
    descriptor: str | None = None
    card: Card = Card()


def get_record(connection: sa.Connection, group: str) -> Record:
    """An empty one, if the group has no predictor."""
    query = sa.select(*predictors.c["inputs", "descriptor", "card"]).filter_by(group_key=group)
    row = connection.execute(query).first()
    return Record(row.inputs, row.descriptor, Card(**row.card)) if row else Record()


def get_predictor(connection: sa.Connection, group: str) -> Predictor | None:
    content = connection.scalar(sa.select(predictors.c.arrays).filter_by(group_key=group))
    return Predictor.from_bytes(content) if content else None


def replace_predictor(
    change: Change,
    group: str,
    record: Record,
    predictor: Predictor | None,
    by_digest: Mapping[str, Floats],
) -> None:
    """With all its estimates at once, so that no search sees two predictors' values."""
    connection = change.connection
    if not connection.scalar(sa.select(groups.c.key).filter_by(key=group)):
        return  # an undo removed it meanwhile
    # Searchers notice a new record by themselves, which spares a write to every texture.
    if by_digest and get_record(connection, group) == record:
        connection.execute(sa.update(textures).values(revision=change.revision))
    connection.execute(sa.delete(predictors).filter_by(group_key=group))
    connection.execute(
        sa.insert(predictors).values(
            group_key=group,
            inputs=record.inputs,
            descriptor=record.descriptor,
            card=record.card.model_dump(),
            arrays=predictor and predictor.to_bytes(),
        )
    )
    _insert(connection, group, by_digest)


def add_estimates(
    change: Change, group: str, record: Record, by_digest: Mapping[str, Floats]
) -> None:
    connection = change.connection
    if get_record(connection, group) != record:
        return  # a refit came between
    _insert(connection, group, by_digest)
    for digests in in_batches(list(by_digest)):
        theirs = sa.select(textures.c.id).where(textures.c.digest.in_(digests))
        stamp_textures(change, connection.scalars(theirs))


def _insert(connection: sa.Connection, group: str, by_digest: Mapping[str, Floats]) -> None:
    for digests in in_batches(list(by_digest)):
        rows = [
            {"group_key": group, "digest": digest, "vector": _stored(by_digest[digest])}
            for digest in digests
        ]
        connection.execute(insert_or_ignore(connection, estimates), rows)


def _stored(vector: Floats) -> bytes:
    return vector.astype(np.dtype("<f4")).tobytes()
