"""A checksum for each cached vector."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("features", sa.Column("checksum", sa.BigInteger))
