"""Estimates for the catalog's textures, from the prior and from what ratings have taught."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from texsense.catalog.revisions import changed_after
from texsense.catalog.tables import textures
from texsense.catalog.vectors import by_texture, features_of_textures
from texsense.estimates.prior import PRIOR_ATTRIBUTES, prior_values
from texsense.estimates.records import get_record
from texsense.estimates.tables import estimates
from texsense.features.cache import stack_stored
from texsense.features.measures import IMPORT_FEATURES, MEASURES
from texsense.features.tables import features
from texsense.ratings.attributes import list_attributes
from texsense.ratings.groups import ALL, PERSONAL, Group, get_group
from texsense.ratings.means import select_totals

# Rounded, since a matrix product's last bits vary with the batch, and twins must tie.
DECIMALS = 4
HAS_MEASURES = (features.c.descriptor == MEASURES) & (features.c.digest == textures.c.digest)


class Estimates(NamedTuple):
    texture_ids: NDArray[np.int64]
    attributes: Sequence[str]
    # One row a texture and one column an attribute.
    values: NDArray[np.float64]
    # Half the width of each value's 80% interval; NaN where no rating tells.
    margins: NDArray[np.float64]


def load_estimates(
    connection: sa.Connection, *, group: str, after_revision: int | None
) -> Iterator[Estimates]:
    """In batches, where a later one overrides an earlier."""
    sources = sources_of(get_group(connection, group))
    learned = {source: get_record(connection, source).card.attributes for source in sources}
    # Where a predictor overrides the whole prior, the measures needn't be read.
    lacking = [
        ~sa.exists().where(_estimate_in(source))
        for source, keys in learned.items()
        if set(keys) >= set(PRIOR_ATTRIBUTES)
    ]
    changed = changed_after(after_revision)
    for ids, measures in features_of_textures(connection, MEASURES, sa.and_(changed, *lacking)):
        values = prior_values(measures).round(DECIMALS)
        yield Estimates(ids, PRIOR_ATTRIBUTES, values, np.full(values.shape, np.nan))
    for source, keys in learned.items():
        yield from _learned(connection, source, keys, changed)
        if source != group:
            yield from _means(connection, source, after_revision)


def sources_of(group: Group) -> list[str]:
    """The groups whose predictors make this one's estimates, each building on the one before."""
    return [ALL, group.key] if group.kind == PERSONAL else [group.key]


def _estimate_in(group: str) -> sa.ColumnElement[bool]:
    return (estimates.c.group_key == group) & (estimates.c.digest == textures.c.digest)


def _learned(
    connection: sa.Connection, group: str, keys: list[str], changed: sa.ColumnElement[bool]
) -> Iterator[Estimates]:
    # An undo can remove an attribute before the refit does.
    existing = {attribute.key for attribute in list_attributes(connection)}
    if columns := [column for column, key in enumerate(keys) if key in existing]:
        for rows in by_texture(connection, [estimates.c.vector], _estimate_in(group), changed):
            ids, vectors = zip(*rows, strict=True)
            values, margins = np.hsplit(stack_stored(vectors).astype(np.float64).round(DECIMALS), 2)
            yield Estimates(
                np.array(ids), [keys[c] for c in columns], values[:, columns], margins[:, columns]
            )


def _means(
    connection: sa.Connection, group: str, after_revision: int | None
) -> Iterator[Estimates]:
    """Other people's means, which are the best guess at what one person would say."""
    by_attribute: dict[str, dict[int, float]] = defaultdict(dict)
    totals = connection.execute(select_totals(group=group, after_revision=after_revision))
    for texture_id, key, total, votes in totals:
        by_attribute[key][texture_id] = total / votes
    for key, means in by_attribute.items():
        values = np.array(list(means.values())).round(DECIMALS)[:, None]
        yield Estimates(np.array(list(means)), [key], values, np.full(values.shape, np.nan))


def unmeasured_textures(connection: sa.Connection) -> list[int]:
    """There are none, until a new release changes the measures or the colours."""
    own = sa.exists().where(features.c.digest == textures.c.digest)
    lacking = (~own.where(features.c.descriptor == key) for key in IMPORT_FEATURES)
    query = sa.select(textures.c.id).where(sa.or_(*lacking))
    # In this order both indexes are read from end to end, which is several times quicker.
    return sorted(connection.scalars(query.order_by(textures.c.digest)))
