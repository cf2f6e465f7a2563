import sqlalchemy as sa

from texsense.runtime.tables import metadata

features = sa.Table(
    "features",
    metadata,
    # Names all that the vector depends on but the image: weights, layers, preprocessing, code.
    sa.Column("descriptor", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text, primary_key=True, index=True),
    sa.Column("vector", sa.LargeBinary, nullable=False),
    # The vector's CRC-32. One that was stored before schema 0012 has none, and is trusted.
    sa.Column("checksum", sa.BigInteger),
)
