import sqlalchemy as sa

from texsense.ratings.tables import studies
from texsense.runtime.tables import metadata

# A snapshot copies all that it needs, so it outlives its textures, groups and study.
snapshots = sa.Table(
    "snapshots",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("study_id", sa.ForeignKey(studies.c.id, ondelete="SET NULL"), index=True),
    sa.Column("study", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    # A dataset.Description.
    sa.Column("description", sa.JSON, nullable=False),
    sa.Column("withdrawn_raters", sa.Integer, nullable=False),
    sa.Column("purged_at", sa.Double),
    sqlite_autoincrement=True,
)

# All that a snapshot holds about one rater, so that a withdrawal deletes one row.
snapshot_raters = sa.Table(
    "snapshot_raters",
    metadata,
    sa.Column("snapshot_id", sa.ForeignKey("snapshots.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("group_key", sa.Text, primary_key=True),
    sa.Column("rater", sa.Text, primary_key=True),
    sa.Column("answers", sa.Integer, nullable=False),
    # A list of values for each column of the table of trials.
    sa.Column("trials", sa.JSON, nullable=False),
)
