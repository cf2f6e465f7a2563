"""Raters whose answers stay stored but count nowhere, until they are included again."""

import sqlalchemy as sa

from texsense.catalog.revisions import stamp_textures
from texsense.ratings.tables import exclusions, ratings
from texsense.runtime.database import Change
from texsense.runtime.names import checked_name

SAME_RATER = (
    exclusions.c.study_id == ratings.c.study_id,
    exclusions.c.group_key == ratings.c.group_key,
    exclusions.c.rater == ratings.c.rater,
)
# For queries of `ratings`.
IS_EXCLUDED = sa.exists().where(*SAME_RATER)
REASON = sa.select(exclusions.c.reason).where(*SAME_RATER).scalar_subquery()
COUNTS = ratings.c.replaced_by.is_(None) & ~IS_EXCLUDED


def exclude_rater(change: Change, study_id: int, group: str, rater: str, reason: str = "") -> None:
    """Answers that the rater gives later stay out too."""
    reason = reason.strip() and checked_name(reason, field="reason")
    include_rater(change, study_id, group, rater)
    change.connection.execute(
        sa.insert(exclusions).values(study_id=study_id, group_key=group, rater=rater, reason=reason)
    )


def include_rater(change: Change, study_id: int, group: str, rater: str) -> None:
    who = {"study_id": study_id, "group_key": group, "rater": rater}
    change.connection.execute(sa.delete(exclusions).filter_by(**who))
    rated = sa.select(ratings.c.texture_id).filter_by(**who).distinct()
    stamp_textures(change, change.connection.scalars(rated))


def excluded_raters(connection: sa.Connection, study_id: int) -> dict[tuple[str, str], str]:
    """The reasons, by group and rater."""
    rows = connection.execute(sa.select(exclusions).filter_by(study_id=study_id))
    return {(row.group_key, row.rater): row.reason for row in rows}
