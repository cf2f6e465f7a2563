"""Tells from the database alone which estimates are behind, so no crash can lose a refit."""

import hashlib
from functools import cache
from importlib.resources import files

import sqlalchemy as sa

from texsense.catalog.tables import textures
from texsense.estimates.rated import RatedImages, load_rated
from texsense.estimates.records import get_record
from texsense.estimates.stored import HAS_MEASURES
from texsense.estimates.tables import estimates, estimates_checked
from texsense.features.measures import MEASURES
from texsense.ratings.groups import ALL, PERSONAL, Group, list_groups
from texsense.runtime.database import current_revision
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings

# Raise it when a change to the features or the fitting changes the predictors.
LEARNING_VERSION = 1


def is_up_to_date(library: Library) -> bool:
    """Costs one query, except for the first time after a change."""
    method = _method(library.settings)
    with library.database.read() as connection:
        revision = current_revision(connection)
        if tuple(connection.execute(sa.select(estimates_checked)).one()) == (revision, method):
            return True
        for group in list_groups(connection):
            record = get_record(connection, group.key)
            rated = load_rated(connection, group.key)
            if record.inputs != inputs_of(connection, library.settings, group, rated):
                return False
            if record.card.attributes and images_to_estimate(connection, lacking_in=group.key):
                return False
    with library.database.write() as connection:
        connection.execute(sa.update(estimates_checked).values(revision=revision, method=method))
    return True


def inputs_of(
    connection: sa.Connection, settings: Settings, group: Group, rated: RatedImages
) -> str:
    """Changes whenever the group's predictor would. Empty for a group with no ratings."""
    if not rated.digests:
        return ""
    parts = [_method(settings), rated.fingerprint]
    if group.kind == PERSONAL:
        parts.append(repr(get_record(connection, ALL)))
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def images_to_estimate(connection: sa.Connection, *, lacking_in: str | None = None) -> list[str]:
    """The digests of the measured images, or of those with no estimate in a group."""
    query = sa.select(textures.c.digest).where(sa.exists().where(HAS_MEASURES)).distinct()
    if lacking_in:
        own = (estimates.c.group_key == lacking_in) & (estimates.c.digest == textures.c.digest)
        query = query.where(~sa.exists().where(own))
    return sorted(connection.scalars(query))


def _method(settings: Settings) -> str:
    return f"{LEARNING_VERSION} {MEASURES} {_prior_digest()} {settings.estimate_features}"


@cache
def _prior_digest() -> str:
    content = files("texsense.estimates").joinpath("prior.json").read_bytes()
    return hashlib.sha256(content).hexdigest()[:16]
