"""Which textures to rate next."""

from typing import Literal

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from texsense.catalog.browse import get_collection_id, require_textures
from texsense.catalog.links import image_url, thumbnail_url
from texsense.catalog.tables import textures
from texsense.errors import BadInput
from texsense.estimates.predictor import Features, block_shares, join_features
from texsense.estimates.rated import load_rated
from texsense.estimates.records import get_record
from texsense.features.cache import read_features
from texsense.features.measures import MEASURES
from texsense.ratings.attributes import get_attribute
from texsense.ratings.groups import get_group
from texsense.runtime.library import Library
from texsense.vision.regression.design import most_informative
from texsense.vision.regression.kernels import block_distances, likeness

MOST_SUGGESTED = 500
# Of a larger library it weighs a sample: the first by digest, which is as good as random.
_MOST_WEIGHED = 1200


class Suggestion(BaseModel):
    id: int
    name: str
    thumbnail_url: str
    image_url: str


class Suggestions(BaseModel):
    strategy: Literal["diverse", "informative"]
    items: list[Suggestion]


def suggest_textures(
    library: Library,
    group: str,
    *,
    count: int,
    collection: str | None = None,
    attribute: str | None = None,
) -> Suggestions:
    """Textures with no rating in the group, or none of `attribute`. It computes no features."""
    if not 1 <= count <= MOST_SUGGESTED:
        raise BadInput(f"The count must be from 1 to {MOST_SUGGESTED}.", field="count")
    query = sa.select(textures.c.digest, sa.func.min(textures.c.id)).group_by(textures.c.digest)
    with library.database.read() as connection:
        group = get_group(connection, group).key
        rated = load_rated(connection, group)
        if attribute is not None:
            asked = np.equal(rated.attributes or [""], get_attribute(connection, attribute).key)
            rated = rated.only(np.flatnonzero((rated.votes * asked).any(1)).tolist())
        if collection is not None:
            query = query.filter_by(collection_id=get_collection_id(connection, collection))
        id_of = dict(connection.execute(query).all())
        unrated = sorted(id_of.keys() - set(rated.digests))[:_MOST_WEIGHED]
        measures = read_features(connection, MEASURES, rated.digests[:_MOST_WEIGHED] + unrated)
        known = [digest for digest in rated.digests if digest in measures]
        candidates = [digest for digest in unrated if digest in measures]
        picks = []
        if candidates:
            digests = known + candidates
            descriptor = get_record(connection, group).descriptor
            vectors = read_features(connection, descriptor, digests) if descriptor else {}
            features = join_features(
                np.stack([measures[digest] for digest in digests]),
                np.stack([vectors[d] for d in digests]) if len(vectors) == len(digests) else None,
            )
            picks = [id_of[candidates[row]] for row in pick_rows(features, len(known), count)]
        found = {texture.id: texture for texture in require_textures(connection, picks)}
    items = [
        Suggestion(id=t.id, name=t.name, thumbnail_url=thumbnail_url(t), image_url=image_url(t))
        for t in map(found.__getitem__, picks)
    ]
    return Suggestions(strategy="informative" if known else "diverse", items=items)


def pick_rows(features: Features, rated: int, count: int) -> list[int]:
    """The first `rated` rows are rated. The picks count from the row after them."""
    scores = features.standardizer()(features.matrix)
    kernels = list(map(likeness, block_distances(scores, scores, features.widths)))
    return most_informative(np.average(kernels, 0, block_shares(len(kernels))), rated, count)
