"""Builds a space from the database, reading only what changed since an earlier one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.browse import ANY_LABEL, PREDICTION_HOLDS
from texsense.catalog.tables import deleted_textures, predictions, textures
from texsense.estimates.stored import load_estimates
from texsense.features.cache import stack_stored
from texsense.features.measures import COLOUR
from texsense.features.tables import features
from texsense.ratings.attributes import Attribute, list_attributes
from texsense.ratings.groups import get_group
from texsense.ratings.means import get_study_id, rating_totals
from texsense.search.space import Space
from texsense.vision.colour import MOST_DOMINANT, dominant_colours

_PER_TEXTURE = ("ids", "collection_ids", "label_codes", "values", "raters", "margins", "colours")


class View(NamedTuple):
    """Whose values a space holds."""

    group: str
    study: str | None
    with_estimates: bool


def load_space(
    connection: sa.Connection, view: View, revision: int, earlier: Space | None
) -> Space:
    attributes = list_attributes(connection)
    if earlier is None or earlier.attributes != attributes or earlier.revision > revision:
        return _load_changed(connection, view, revision, attributes, after=-1, code_of_label={})
    changed = _load_changed(
        connection, view, revision, attributes, earlier.revision, dict(earlier.code_of_label)
    )
    deleted = connection.scalars(
        sa.select(deleted_textures.c.id).where(deleted_textures.c.revision > earlier.revision)
    ).all()
    kept = ~np.isin(earlier.ids, np.concatenate([changed.ids, np.array(deleted, np.int64)]))
    places = np.searchsorted(earlier.ids[kept], changed.ids)
    merged = {
        name: np.insert(getattr(earlier, name)[kept], places, getattr(changed, name), axis=0)
        for name in _PER_TEXTURE
    }
    return replace(changed, **merged)


def _load_changed(
    connection: sa.Connection,
    view: View,
    revision: int,
    attributes: list[Attribute],
    after: int,
    code_of_label: dict[str | None, int],
) -> Space:
    group = get_group(connection, view.group).key
    study_id = None if view.study is None else get_study_id(connection, view.study)
    changed = (
        sa.select(textures.c.id, textures.c.collection_id, ANY_LABEL)
        .outerjoin_from(textures, predictions, PREDICTION_HOLDS)
        .where(textures.c.revision > after)
    )
    listed = np.fromiter(
        (
            (texture_id, collection_id, code_of_label.setdefault(label, len(code_of_label)))
            for texture_id, collection_id, label in connection.execute(changed)
        ),
        dtype=(np.int64, 3),
    )
    ids, collection_ids, label_codes = np.ascontiguousarray(listed[listed[:, 0].argsort()].T)
    values = np.full((len(ids), len(attributes)), np.nan)
    raters = np.zeros(values.shape, np.int32)
    margins = np.full(values.shape, np.nan, np.float32)
    column_of = {attribute.key: column for column, attribute in enumerate(attributes)}

    if view.with_estimates:
        for batch in load_estimates(connection, group=group, after_revision=after):
            columns = np.array([column_of[key] for key in batch.attributes])
            block = np.ix_(np.searchsorted(ids, batch.texture_ids), columns)
            values[block], margins[block] = batch.values, batch.margins

    if totals := rating_totals(connection, group=group, study_id=study_id, after_revision=after):
        rated_ids, keys, sums, votes = zip(*totals, strict=True)
        cells = np.searchsorted(ids, rated_ids), [column_of[key] for key in keys]
        raters[cells], margins[cells] = votes, np.nan
        # The last bits of a sum vary with the order of adding, which would split ties.
        values[cells] = np.round(sums, 10) / votes

    listing = ids, collection_ids, label_codes
    colours = _load_colours(connection, ids, after)
    return Space(revision, attributes, *listing, values, raters, code_of_label, margins, colours)


def _load_colours(
    connection: sa.Connection, ids: NDArray[np.int64], after: int
) -> NDArray[np.int8]:
    own = (features.c.descriptor == COLOUR) & (features.c.digest == textures.c.digest)
    query = sa.select(textures.c.id, features.c.vector).join_from(textures, features, own)
    query = query.where(textures.c.revision > after).execution_options(yield_per=20_000)
    colours = np.full((len(ids), MOST_DOMINANT), -1, np.int8)
    for rows in connection.execute(query).partitions():
        found, vectors = zip(*rows, strict=True)
        colours[np.searchsorted(ids, found)] = dominant_colours(stack_stored(vectors))
    return colours
