"""Shortlists of textures."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "shortlists",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_shortlists"),
        sa.UniqueConstraint("name", name="uq_shortlists_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "shortlist_textures",
        sa.Column("shortlist_id", sa.Integer, nullable=False),
        sa.Column("texture_id", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("shortlist_id", "texture_id", name="pk_shortlist_textures"),
        sa.ForeignKeyConstraint(
            ["shortlist_id"],
            ["shortlists.id"],
            name="fk_shortlist_textures_shortlist_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["texture_id"],
            ["textures.id"],
            name="fk_shortlist_textures_texture_id",
            ondelete="CASCADE",
        ),
    )
    op.create_index("ix_shortlist_textures_texture_id", "shortlist_textures", ["texture_id"])
