import sqlalchemy as sa

from texsense.runtime.tables import metadata

collections = sa.Table(
    "collections",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sqlite_autoincrement=True,
)

# A folder that was imported into a collection, and can be scanned again.
folders = sa.Table(
    "folders",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("collection_id", sa.ForeignKey("collections.id", ondelete="CASCADE"), nullable=False),
    sa.Column("location", sa.Text, nullable=False),
    sa.Column("link", sa.Boolean, nullable=False),
    sa.Column("label_depth", sa.Integer, nullable=False),
    sa.UniqueConstraint("collection_id", "location"),
    sqlite_autoincrement=True,
)

textures = sa.Table(
    "textures",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("collection_id", sa.ForeignKey("collections.id"), nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("label", sa.Text),
    # A label that a user set outlives moves and rescans.
    sa.Column("relabelled", sa.Boolean, nullable=False),
    # These four describe the main file, the one that is shown.
    sa.Column("digest", sa.Text, nullable=False, index=True),
    sa.Column("format", sa.Text, nullable=False),
    sa.Column("width", sa.Integer, nullable=False),
    sa.Column("height", sa.Integer, nullable=False),
    # Whether a browser shows the original just as the decoder does.
    sa.Column("plain", sa.Boolean, nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False, index=True),
    sa.UniqueConstraint("collection_id", "name"),
    sqlite_autoincrement=True,
)

# Kept apart from `textures.label`, so that nothing can take a model's answer for the truth.
predictions = sa.Table(
    "predictions",
    metadata,
    sa.Column("texture_id", sa.ForeignKey("textures.id", ondelete="CASCADE"), primary_key=True),
    # The picture that the model saw.
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("probability", sa.Double, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
)

# The main file of each texture (role "main") and its PBR maps.
texture_files = sa.Table(
    "texture_files",
    metadata,
    sa.Column("texture_id", sa.ForeignKey("textures.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("path", sa.Text, primary_key=True, index=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False, index=True),
    sa.Column("size", sa.BigInteger, nullable=False),
    # Tells without reading it whether the file has changed; see scan.Entry.
    sa.Column("stamp", sa.BigInteger, nullable=False),
    # None for a file from a zip or an upload.
    sa.Column("folder_id", sa.ForeignKey("folders.id"), index=True),
    sa.Column("linked", sa.Boolean, nullable=False),
)

# Tells searchers what to drop, and a rescan what not to bring back.
deleted_textures = sa.Table(
    "deleted_textures",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("collection_id", sa.Integer, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False, index=True),
)

shortlists = sa.Table(
    "shortlists",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sqlite_autoincrement=True,
)

shortlist_textures = sa.Table(
    "shortlist_textures",
    metadata,
    sa.Column("shortlist_id", sa.ForeignKey("shortlists.id", ondelete="CASCADE"), primary_key=True),
    sa.Column(
        "texture_id", sa.ForeignKey("textures.id", ondelete="CASCADE"), primary_key=True, index=True
    ),
    sa.Column("position", sa.Integer, nullable=False),
)
