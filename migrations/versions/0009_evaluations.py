"""The results of evaluations and benchmarks, and imported judgements."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "results",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("job_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_results"),
        sa.UniqueConstraint("job_id", name="uq_results_job_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "judgements",
        sa.Column("result_id", sa.Integer, nullable=False),
        sa.Column("item", sa.Integer, nullable=False),
        sa.Column("judge", sa.Text, nullable=False),
        sa.Column("meets", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("result_id", "item", "judge", name="pk_judgements"),
        sa.ForeignKeyConstraint(
            ["result_id"], ["results.id"], name="fk_judgements_result_id", ondelete="CASCADE"
        ),
    )
