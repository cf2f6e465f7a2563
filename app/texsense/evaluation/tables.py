import sqlalchemy as sa

from texsense.runtime.tables import metadata

# What evaluations and benchmarks found.
results = sa.Table(
    "results",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("job_id", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("body", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)

# Imported answers to whether a hit meets its query. A judging study keeps its own.
judgements = sa.Table(
    "judgements",
    metadata,
    sa.Column("result_id", sa.ForeignKey("results.id", ondelete="CASCADE"), primary_key=True),
    # The hit's place in the evaluation's pool.
    sa.Column("item", sa.Integer, primary_key=True),
    sa.Column("judge", sa.Text, primary_key=True),
    sa.Column("meets", sa.Boolean, nullable=False),
)
