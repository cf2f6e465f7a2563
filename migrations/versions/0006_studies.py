"""Designed studies: their stimuli, participants and answers."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "study_designs",
        sa.Column("study_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("design", sa.JSON, nullable=False),
        sa.Column("wording", sa.JSON, nullable=False),
        sa.Column("link_key", sa.Text, nullable=False),
        sa.Column("preview_key", sa.Text, nullable=False),
        sa.Column("pepper", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("started_at", sa.Double),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name="fk_study_designs_study_id"),
        sa.PrimaryKeyConstraint("study_id", name="pk_study_designs"),
        sa.UniqueConstraint("link_key", name="uq_study_designs_link_key"),
        sa.UniqueConstraint("preview_key", name="uq_study_designs_preview_key"),
    )
    op.create_table(
        "study_stimuli",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("study_id", sa.Integer, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("texture_id", sa.Integer),
        sa.Column("collection", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("token", sa.Text, nullable=False),
        sa.Column("set_index", sa.Integer),
        sa.ForeignKeyConstraint(
            ["study_id"],
            ["study_designs.study_id"],
            name="fk_study_stimuli_study_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["texture_id"], ["textures.id"], name="fk_study_stimuli_texture_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_study_stimuli"),
        sa.UniqueConstraint("study_id", "token", name="uq_study_stimuli_study_id_token"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_study_stimuli_texture_id", "study_stimuli", ["texture_id"])
    op.create_table(
        "study_items",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("study_id", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("stimulus_id", sa.Integer, nullable=False),
        sa.Column("attribute_key", sa.Text, nullable=False),
        sa.Column("target", sa.Double, nullable=False),
        sa.Column("prompt", sa.Text, nullable=False),
        sa.Column("set_index", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(
            ["stimulus_id"],
            ["study_stimuli.id"],
            name="fk_study_items_stimulus_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["study_id"],
            ["study_designs.study_id"],
            name="fk_study_items_study_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_study_items"),
        sa.UniqueConstraint("study_id", "position", name="uq_study_items_study_id_position"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "study_participants",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("study_id", sa.Integer, nullable=False),
        sa.Column("rater", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("identity", sa.Text),
        sa.Column("group_key", sa.Text),
        sa.Column("simulated", sa.Boolean, nullable=False),
        sa.Column("seed", sa.Integer, nullable=False),
        sa.Column("background", sa.JSON, nullable=False),
        sa.Column("display", sa.JSON, nullable=False),
        sa.Column("answered", sa.Integer, nullable=False),
        sa.Column("total", sa.Integer, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("started_at", sa.Double),
        sa.Column("seen_at", sa.Double),
        sa.Column("finished_at", sa.Double),
        sa.ForeignKeyConstraint(
            ["study_id"],
            ["study_designs.study_id"],
            name="fk_study_participants_study_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_study_participants"),
        sa.UniqueConstraint("identity", name="uq_study_participants_identity"),
        sa.UniqueConstraint("key", name="uq_study_participants_key"),
        sa.UniqueConstraint("study_id", "rater", name="uq_study_participants_study_id_rater"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "study_assignments",
        sa.Column("participant_id", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("set_index", sa.Integer, nullable=False),
        sa.Column("ends_at", sa.Integer, nullable=False),
        sa.Column("trials", sa.JSON, nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["study_participants.id"],
            name="fk_study_assignments_participant_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("participant_id", "position", name="pk_study_assignments"),
    )
    op.create_table(
        "study_answers",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("participant_id", sa.Integer, nullable=False),
        sa.Column("client_id", sa.Text, nullable=False),
        sa.Column("trial", sa.Integer, nullable=False),
        sa.Column("set_index", sa.Integer, nullable=False),
        sa.Column("block", sa.Integer, nullable=False),
        sa.Column("stimulus_id", sa.Integer, nullable=False),
        sa.Column("item_id", sa.Integer),
        sa.Column("attribute_key", sa.Text, nullable=False),
        sa.Column("repeat", sa.Integer, nullable=False),
        sa.Column("value", sa.Integer, nullable=False),
        sa.Column("response_ms", sa.Integer),
        sa.Column("shown_px", sa.Double),
        sa.Column("input", sa.Text),
        sa.Column("interrupted", sa.Boolean, nullable=False),
        sa.Column("answered_at", sa.Double, nullable=False),
        sa.Column("undone", sa.Boolean, nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"],
            ["study_participants.id"],
            name="fk_study_answers_participant_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_study_answers"),
        sa.UniqueConstraint(
            "participant_id", "client_id", name="uq_study_answers_participant_id_client_id"
        ),
    )
    op.create_index(
        "ix_study_answers_participant_id_trial", "study_answers", ["participant_id", "trial"]
    )
