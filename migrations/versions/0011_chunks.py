"""Who runs each job, what it needs, and which workers have a GPU."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for column in (
        sa.Column("executor_id", sa.Text),
        sa.Column("places", sa.JSON, nullable=False, server_default="[]"),
        sa.Column("declined_by", sa.JSON, nullable=False, server_default="[]"),
        sa.Column("attended", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("careful", sa.Boolean, nullable=False, server_default=sa.false()),
    ):
        op.add_column("jobs", column)
    op.add_column(
        "executors", sa.Column("gpu", sa.Boolean, nullable=False, server_default=sa.false())
    )
