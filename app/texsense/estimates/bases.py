"""What a group's estimates start from: the prior or, for one person, all that `all` knows."""

from collections.abc import Mapping, Sequence

import numpy as np
import sqlalchemy as sa

from texsense.estimates.predictor import Floats
from texsense.estimates.prior import PRIOR_ATTRIBUTES, prior_values
from texsense.estimates.rated import RatedImages
from texsense.estimates.records import get_record
from texsense.estimates.tables import estimates
from texsense.features.cache import stack_stored
from texsense.ratings.groups import ALL
from texsense.runtime.database import in_batches
from texsense.vision.regression.kernels import Matrix

# One array of values for each attribute.
Columns = dict[str, Floats]


def prior_columns(measures: Matrix) -> Columns:
    return dict(zip(PRIOR_ATTRIBUTES, prior_values(measures).T, strict=True))


def with_pooled_estimates(
    connection: sa.Connection, digests: Sequence[str], columns: Columns
) -> Columns:
    attributes = get_record(connection, ALL).card.attributes
    query = sa.select(estimates.c.digest, estimates.c.vector).filter_by(group_key=ALL)
    row_of = {digest: row for row, digest in enumerate(digests)}
    values = as_table(columns, attributes, len(digests))
    for batch in in_batches(digests):
        for digest, vector in connection.execute(query.where(estimates.c.digest.in_(batch))):
            values[row_of[digest]] = stack_stored([vector])[0, : len(attributes)]
    return columns | dict(zip(attributes, values.T, strict=True))


def with_means(rated: RatedImages, digests: Sequence[str], columns: Columns) -> Columns:
    row_of = {digest: row for row, digest in enumerate(rated.digests)}
    rows = [row_of.get(digest, -1) for digest in digests]
    means = np.vstack([rated.means, np.full(len(rated.attributes), np.nan)])[rows]
    return columns | {
        key: np.where(np.isnan(own), columns[key], own)
        for key, own in zip(rated.attributes, means.T, strict=True)
        if key in columns
    }


def as_table(columns: Mapping[str, Floats], attributes: Sequence[str], rows: int) -> Floats:
    """NaN for an attribute that has no column."""
    table = np.full((rows, len(attributes)), np.nan)
    for column, key in enumerate(attributes):
        table[:, column] = columns.get(key, np.nan)
    return table
