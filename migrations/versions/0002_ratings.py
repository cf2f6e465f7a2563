"""Ratings, with the paper's attributes and groups."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# Pole words follow Table 1 of the retrieval paper, where coarseness and roughness run backwards.
ATTRIBUTES = [
    ("Contrast", "Low contrast", "High contrast", "How far the light and dark parts differ."),
    (
        "Repetitiveness",
        "Non-repetitive",
        "Highly repetitive",
        "How much the same element or motif recurs.",
    ),
    (
        "Granularity",
        "Non-granular",
        "Highly granular",
        "How much the surface seems made of small grains or particles.",
    ),
    (
        "Randomness",
        "Non-random",
        "Highly random",
        "How much the elements seem scattered by chance.",
    ),
    (
        "Coarseness",
        "Coarse",
        "Smooth",
        "Whether the pattern is built of large elements or is fine and smooth.",
    ),
    (
        "Feature density",
        "Low density",
        "High density",
        "How closely marks and details crowd together.",
    ),
    (
        "Directionality",
        "Non-directional",
        "Highly directional",
        "How much the whole pattern runs in one direction.",
    ),
    (
        "Structural complexity",
        "Low complexity",
        "High complexity",
        "How intricate the pattern is, and how hard to describe.",
    ),
    (
        "Roughness",
        "Rough",
        "Meticulous",
        "Whether the surface looks rough to the touch or finely finished.",
    ),
    (
        "Regularity",
        "Irregular",
        "Regular",
        "How orderly the shapes and spacing of the elements are.",
    ),
    (
        "Local direction consistency",
        "Non-directional",
        "Locally directional",
        "How well neighbouring elements line up, even if the direction changes across the image.",
    ),
    (
        "Homogeneity",
        "Non-homogeneous",
        "Homogeneous",
        "How alike different parts of the image look.",
    ),
]
GROUPS = [
    ("all", "All", "pooled"),
    ("art", "Art", "observers"),
    ("non-art", "Non-art", "observers"),
]


def upgrade() -> None:
    attributes = op.create_table(
        "attributes",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("low", sa.Text(), nullable=False),
        sa.Column("high", sa.Text(), nullable=False),
        sa.Column("definition", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_attributes"),
    )
    groups = op.create_table(
        "rater_groups",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_rater_groups"),
    )
    op.create_table(
        "rating_imports",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("created_attributes", sa.JSON(), nullable=False),
        sa.Column("created_groups", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_rating_imports"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "studies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_studies"),
        sa.UniqueConstraint("name", name="uq_studies_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "ratings",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("study_id", sa.Integer(), nullable=False),
        sa.Column("import_id", sa.Integer(), nullable=True),
        sa.Column("replaced_by", sa.Integer(), nullable=True),
        sa.Column("texture_id", sa.Integer(), nullable=False),
        sa.Column("group_key", sa.Text(), nullable=False),
        sa.Column("attribute_key", sa.Text(), nullable=False),
        sa.Column("rater", sa.Text(), nullable=True),
        sa.Column("repeat", sa.Integer(), nullable=False),
        sa.Column("votes", sa.Integer(), nullable=False),
        sa.Column("raw", sa.Double(), nullable=False),
        sa.Column("scale_min", sa.Double(), nullable=False),
        sa.Column("scale_max", sa.Double(), nullable=False),
        sa.Column("reversed", sa.Boolean(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attribute_key"], ["attributes.key"], name="fk_ratings_attribute_key"
        ),
        sa.ForeignKeyConstraint(["group_key"], ["rater_groups.key"], name="fk_ratings_group_key"),
        sa.ForeignKeyConstraint(["import_id"], ["rating_imports.id"], name="fk_ratings_import_id"),
        sa.ForeignKeyConstraint(
            ["replaced_by"], ["rating_imports.id"], name="fk_ratings_replaced_by"
        ),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name="fk_ratings_study_id"),
        sa.ForeignKeyConstraint(
            ["texture_id"], ["textures.id"], name="fk_ratings_texture_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_ratings"),
    )
    op.create_index("ix_ratings_import_id", "ratings", ["import_id"], unique=False)
    op.create_index("ix_ratings_replaced_by", "ratings", ["replaced_by"], unique=False)
    op.create_index("ix_ratings_study_id", "ratings", ["study_id"], unique=False)
    op.create_index("ix_ratings_texture_id", "ratings", ["texture_id"], unique=False)
    op.bulk_insert(
        attributes,
        [
            {
                "key": name.lower().replace(" ", "_"),
                "position": position,
                "name": name,
                "low": low,
                "high": high,
                "definition": definition,
            }
            for position, (name, low, high, definition) in enumerate(ATTRIBUTES)
        ],
    )
    op.bulk_insert(
        groups,
        [
            {"key": key, "position": position, "name": name, "kind": kind}
            for position, (key, name, kind) in enumerate(GROUPS)
        ],
    )
