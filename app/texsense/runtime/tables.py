import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# One row, which every change to textures, ratings or estimates counts up.
library_state = sa.Table(
    "library_state", metadata, sa.Column("revision", sa.BigInteger, nullable=False)
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("params", sa.JSON, nullable=False),
    sa.Column("status", sa.Text, nullable=False, index=True),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("done", sa.Integer, nullable=False),
    sa.Column("total", sa.Integer),
    sa.Column("result", sa.JSON),
    sa.Column("error", sa.JSON),
    sa.Column("fruitless_starts", sa.Integer, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("executor_id", sa.Text),
    # The paths that it needs, as its submitter saw them, and the workers that don't see them.
    sa.Column("places", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("declined_by", sa.JSON, nullable=False, server_default="[]"),
    # A command waits for it, and runs it if no worker can.
    sa.Column("attended", sa.Boolean, nullable=False, server_default=sa.false()),
    # A process died at work on it, so its files are now opened in processes of their own.
    sa.Column("careful", sa.Boolean, nullable=False, server_default=sa.false()),
)

executors = sa.Table(
    "executors",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    # False for a command that runs only its own job.
    sa.Column("takes_jobs", sa.Boolean, nullable=False),
    # By the database's clock.
    sa.Column("heartbeat_at", sa.Double, nullable=False),
    sa.Column("gpu", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("cores", sa.Integer, nullable=False, server_default="1"),
)

# At most one row: the mark of the store that holds this database's files.
file_store = sa.Table(
    "file_store",
    metadata,
    sa.Column("slot", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("mark", sa.Text, nullable=False),
)
