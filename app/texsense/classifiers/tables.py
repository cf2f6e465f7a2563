import sqlalchemy as sa

from texsense.runtime.tables import metadata

models = sa.Table(
    "models",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("served_version", sa.Integer, nullable=False),
    # Counts on past deleted versions, so that a number in an old answer never means another one.
    sa.Column("last_version", sa.Integer, nullable=False),
)

model_versions = sa.Table(
    "model_versions",
    metadata,
    # The id of the job that trained it, so a resumed job finds what it has already saved.
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.ForeignKey("models.name"), nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    # The store's copy of a user's weights file. None for weights from the model hub.
    sa.Column("weights_key", sa.Text),
    # The names of the fitted parts, which are in the store under models/ID/.
    sa.Column("files", sa.JSON, nullable=False),
    sa.Column("card", sa.JSON, nullable=False),
    sa.UniqueConstraint("name", "version"),
)
