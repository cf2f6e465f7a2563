"""Predictors that learn from ratings, and their estimates."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "predictors",
        sa.Column("group_key", sa.Text, nullable=False),
        sa.Column("inputs", sa.Text, nullable=False),
        sa.Column("descriptor", sa.Text),
        sa.Column("card", sa.JSON, nullable=False),
        sa.Column("arrays", sa.LargeBinary),
        sa.PrimaryKeyConstraint("group_key", name="pk_predictors"),
        sa.ForeignKeyConstraint(
            ["group_key"], ["rater_groups.key"], name="fk_predictors_group_key", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "estimates",
        sa.Column("group_key", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("group_key", "digest", name="pk_estimates"),
        sa.ForeignKeyConstraint(
            ["group_key"],
            ["predictors.group_key"],
            name="fk_estimates_group_key",
            ondelete="CASCADE",
        ),
    )
    checked = op.create_table(
        "estimates_checked",
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("method", sa.Text, nullable=False),
    )
    op.bulk_insert(checked, [{"revision": -1, "method": ""}])
