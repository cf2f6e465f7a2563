import sqlalchemy as sa

from texsense.catalog.tables import textures
from texsense.runtime.tables import metadata

attributes = sa.Table(
    "attributes",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("low", sa.Text, nullable=False),
    sa.Column("high", sa.Text, nullable=False),
    sa.Column("definition", sa.Text, nullable=False),
)

groups = sa.Table(
    "rater_groups",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    # "observers", "personal", "simulated", or "pooled" for `all`, which takes in the observers.
    sa.Column("kind", sa.Text, nullable=False),
)

# Where ratings came from. Rater ids mean something only within one study.
studies = sa.Table(
    "studies",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sqlite_autoincrement=True,
)

rating_imports = sa.Table(
    "rating_imports",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("file", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    # Keys of what an undo removes too, if no other rating uses it.
    sa.Column("created_attributes", sa.JSON, nullable=False),
    sa.Column("created_groups", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)

ratings = sa.Table(
    "ratings",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("study_id", sa.ForeignKey("studies.id"), nullable=False, index=True),
    sa.Column("import_id", sa.ForeignKey("rating_imports.id"), index=True),
    # The later import that replaced, took over or withdrew it. Undoing that one restores it.
    sa.Column("replaced_by", sa.ForeignKey("rating_imports.id"), index=True),
    sa.Column(
        "texture_id", sa.ForeignKey(textures.c.id, ondelete="CASCADE"), nullable=False, index=True
    ),
    sa.Column("group_key", sa.ForeignKey("rater_groups.key"), nullable=False),
    sa.Column("attribute_key", sa.ForeignKey("attributes.key"), nullable=False),
    # None for a published mean.
    sa.Column("rater", sa.Text),
    # Counts from 1 the times that this rater answered this question.
    sa.Column("repeat", sa.Integer, nullable=False),
    # 1, or the number of raters behind a published mean.
    sa.Column("votes", sa.Integer, nullable=False),
    sa.Column("raw", sa.Double, nullable=False),
    sa.Column("scale_min", sa.Double, nullable=False),
    sa.Column("scale_max", sa.Double, nullable=False),
    sa.Column("reversed", sa.Boolean, nullable=False),
    # The answer on the 1-9 scale, in the attribute's direction.
    sa.Column("value", sa.Double, nullable=False),
)

# Raters whose answers are kept but count nowhere. It outlasts a corrected file.
exclusions = sa.Table(
    "rater_exclusions",
    metadata,
    sa.Column("study_id", sa.ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("group_key", sa.ForeignKey("rater_groups.key", ondelete="CASCADE"), primary_key=True),
    sa.Column("rater", sa.Text, primary_key=True),
    sa.Column("reason", sa.Text, nullable=False),
)
