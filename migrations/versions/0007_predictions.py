"""Labels that a model predicted."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "predictions",
        sa.Column("texture_id", sa.Integer, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("probability", sa.Double, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("texture_id", name="pk_predictions"),
        sa.ForeignKeyConstraint(
            ["texture_id"], ["textures.id"], name="fk_predictions_texture_id", ondelete="CASCADE"
        ),
    )
