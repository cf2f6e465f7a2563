"""Builds a space from the database, reading only what changed since an earlier one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.browse import ANY_LABEL, PREDICTION_HOLDS
from texsense.catalog.revisions import changed_after
from texsense.catalog.tables import collections, deleted_textures, predictions, textures
from texsense.catalog.vectors import ROWS_AT_ONCE, features_of_textures
from texsense.estimates.records import Record, get_record
from texsense.estimates.stored import load_estimates, sources_of
from texsense.features.measures import COLOUR
from texsense.ratings.attributes import list_attributes
from texsense.ratings.groups import get_group
from texsense.ratings.means import get_study_id, select_totals
from texsense.search.leaves import pack
from texsense.search.merging import merged
from texsense.search.space import Rated, Space, unknown
from texsense.vision.colour import MOST_DOMINANT, dominant_colours

# A search can wait while this many textures load.
FEW_TEXTURES = 20_000


class View(NamedTuple):
    """Whose values a space holds."""

    group: str
    study: str | None
    with_estimates: bool


def load_space(
    connection: sa.Connection, view: View, revision: int, earlier: Space | None
) -> Space:
    """After a refit a large `earlier` keeps its old estimates, and the result needs_renewal()."""
    if earlier is None or not _can_follow(connection, view, revision, earlier):
        return _load_changed(connection, view, revision, None, {})
    changed = _load_changed(
        connection, view, revision, earlier.revision, dict(earlier.code_of_label)
    )
    if changed.predictors != earlier.predictors:
        changed = replace(changed, predictors=None)
    deleted = sa.select(deleted_textures.c.id).where(deleted_textures.c.revision > earlier.revision)
    return merged(earlier, changed, np.fromiter(connection.scalars(deleted), np.int64))


def needs_renewal(space: Space) -> bool:
    """Whether to load it afresh: for a refit's estimates, or since loose rows slow it down."""
    most_loose = max(FEW_TEXTURES, len(space.ids) // 16)
    return space.predictors is None or len(space.leaves.loose) > most_loose


def _can_follow(connection: sa.Connection, view: View, revision: int, earlier: Space) -> bool:
    if earlier.attributes != list_attributes(connection) or earlier.revision > revision:
        return False
    if len(earlier.ids) <= FEW_TEXTURES and earlier.predictors != _predictors(connection, view):
        return False
    changed = sa.select(sa.func.count()).where(changed_after(earlier.revision))
    return bool(connection.execute(changed).scalar_one() <= max(FEW_TEXTURES, len(earlier.ids) / 2))


def _predictors(connection: sa.Connection, view: View) -> list[Record]:
    sources = sources_of(get_group(connection, view.group)) if view.with_estimates else []
    records = (get_record(connection, source) for source in sources)
    return [record for record in records if record.card.attributes]


def _load_changed(
    connection: sa.Connection,
    view: View,
    revision: int,
    after: int | None,
    code_of_label: dict[str | None, int],
) -> Space:
    group = get_group(connection, view.group).key
    study_id = None if view.study is None else get_study_id(connection, view.study)
    attributes = list_attributes(connection)
    column_of = {attribute.key: column for column, attribute in enumerate(attributes)}
    ids, collection_ids, label_codes = _load_listing(connection, after, code_of_label)

    rough = np.full((len(attributes), len(ids)), np.nan, np.float32)
    margins = unknown(rough.shape)
    if view.with_estimates:
        for batch in load_estimates(connection, group=group, after_revision=after):
            columns = np.array([column_of[key] for key in batch.attributes])
            cells = columns[:, None], ids.searchsorted(batch.texture_ids)
            rough[cells] = batch.values.T
            if not (margins.flags.writeable or np.isnan(batch.margins).all()):
                margins = margins.copy()
            if margins.flags.writeable:
                margins[cells] = batch.margins.T

    totals = select_totals(group=group, study_id=study_id, after_revision=after)
    rated = _load_rated(connection, totals, ids, column_of)
    for column, (means, raters) in enumerate(zip(rated.means.T, rated.raters.T, strict=True)):
        rough[column, rated.rows[raters > 0]] = means[raters > 0]

    colours = np.full((MOST_DOMINANT, len(ids)), -1, np.int8)
    for found, vectors in features_of_textures(connection, COLOUR, changed_after(after)):
        colours[:, ids.searchsorted(found)] = dominant_colours(vectors).T
    named = sa.select(collections.c.name, collections.c.id)
    id_of_collection: dict[str, int] = dict(connection.execute(named).all())
    described = revision, attributes, _predictors(connection, view), id_of_collection, code_of_label
    listing = ids, collection_ids, label_codes, colours
    return Space(*described, *listing, rough, margins, rated, pack(rough))


def _load_listing(
    connection: sa.Connection, after: int | None, code_of_label: dict[str | None, int]
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
    query = (
        sa.select(textures.c.id, textures.c.collection_id, ANY_LABEL)
        .outerjoin_from(textures, predictions, PREDICTION_HOLDS)
        .where(changed_after(after))
        .execution_options(yield_per=ROWS_AT_ONCE)
    )
    parts = [np.zeros((3, 0), np.int32)]
    for rows in connection.execute(query).partitions():
        ids, collection_ids, labels = zip(*rows, strict=True)
        for label in set(labels):
            code_of_label.setdefault(label, len(code_of_label))
        codes = list(map(code_of_label.__getitem__, labels))
        parts.append(np.array([ids, collection_ids, codes], np.int32))
    listed = np.hstack(parts)
    order = listed[0].argsort()
    return listed[0, order].astype(np.int64), listed[1, order], listed[2, order]


def _load_rated(
    connection: sa.Connection,
    totals: sa.Select[int, str, float, int],
    ids: NDArray[np.int64],
    column_of: dict[str, int],
) -> Rated:
    is_rated, parts = np.zeros(len(ids), np.bool_), []
    for batch in connection.execute(totals.execution_options(yield_per=ROWS_AT_ONCE)).partitions():
        rated_ids, keys, sums, votes = zip(*batch, strict=True)
        rows = ids.searchsorted(rated_ids).astype(np.int32)
        columns = np.fromiter(map(column_of.__getitem__, keys), np.uint8)
        counts = np.array(votes, np.int32)
        is_rated[rows] = True
        # The last bits of a sum vary with the order of adding, which would split ties.
        parts.append((rows, columns, np.round(sums, 10) / counts, counts))
    shape = int(np.count_nonzero(is_rated)), len(column_of)
    rated = Rated(np.flatnonzero(is_rated), np.zeros(shape), np.zeros(shape, np.int32))
    for rows, columns, means, counts in parts:
        cells = rated.rows.searchsorted(rows), columns
        rated.means[cells], rated.raters[cells] = means, counts
    return rated
