"""Who runs each job, what it needs, what each worker has, and which store holds the files."""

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
    op.add_column("executors", sa.Column("cores", sa.Integer, nullable=False, server_default="1"))
    op.create_table(
        "file_store",
        sa.Column("slot", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("mark", sa.Text, nullable=False),
    )
