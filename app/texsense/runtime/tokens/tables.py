import sqlalchemy as sa

from texsense.runtime.tables import metadata

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("access", sa.Text, nullable=False),
    # Two digests, so that a cookie can't be used as the token.
    sa.Column("token_digest", sa.Text, nullable=False, unique=True),
    sa.Column("cookie_digest", sa.Text, nullable=False, unique=True),
    sa.Column("created_at", sa.Double, nullable=False),
)
