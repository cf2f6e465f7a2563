"""Takes withdrawn data out of snapshots, which nothing else may change."""

import time

import sqlalchemy as sa

from texsense.ratings.tables import studies
from texsense.runtime.database import Change
from texsense.studies.results.tables import snapshot_raters, snapshots


def purge_rater(change: Change, study_id: int, group: str, rater: str) -> None:
    """Marks each snapshot that held the rater, since its results will differ from now on."""
    # By name, which also finds those from before an import was undone and made again.
    name = sa.select(studies.c.name).filter_by(id=study_id).scalar_subquery()
    of_study = sa.select(snapshots.c.id).filter_by(study=name)
    purged = change.connection.scalars(
        sa.delete(snapshot_raters)
        .filter_by(group_key=group, rater=rater)
        .where(snapshot_raters.c.snapshot_id.in_(of_study))
        .returning(snapshot_raters.c.snapshot_id)
    ).all()
    change.connection.execute(
        sa.update(snapshots)
        .where(snapshots.c.id.in_(purged))
        .values(withdrawn_raters=snapshots.c.withdrawn_raters + 1, purged_at=time.time())
    )


def purge_study(change: Change, study_id: int) -> None:
    change.connection.execute(sa.delete(snapshots).filter_by(study_id=study_id))
