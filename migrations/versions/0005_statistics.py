"""Excluded raters, and snapshots."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "rater_exclusions",
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("group_key", sa.Text(), nullable=False),
        sa.Column("rater", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name="fk_rater_exclusions_study_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["group_key"],
            ["rater_groups.key"],
            name="fk_rater_exclusions_group_key",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("study_id", "group_key", "rater", name="pk_rater_exclusions"),
    )
    op.create_table(
        "snapshots",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("study_id", sa.Integer(), nullable=True),
        sa.Column("study", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("description", sa.JSON(), nullable=False),
        sa.Column("withdrawn_raters", sa.Integer(), nullable=False),
        sa.Column("purged_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["study_id"], ["studies.id"], name="fk_snapshots_study_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_snapshots"),
        sa.UniqueConstraint("name", name="uq_snapshots_name"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_snapshots_study_id", "snapshots", ["study_id"], unique=False)
    op.create_table(
        "snapshot_raters",
        sa.Column("snapshot_id", sa.Integer(), nullable=False),
        sa.Column("group_key", sa.Text(), nullable=False),
        sa.Column("rater", sa.Text(), nullable=False),
        sa.Column("answers", sa.Integer(), nullable=False),
        sa.Column("trials", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["snapshot_id"],
            ["snapshots.id"],
            name="fk_snapshot_raters_snapshot_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("snapshot_id", "group_key", "rater", name="pk_snapshot_raters"),
    )
