import sqlalchemy as sa

from texsense.ratings.tables import groups
from texsense.runtime.tables import metadata

predictors = sa.Table(
    "predictors",
    metadata,
    sa.Column("group_key", sa.ForeignKey(groups.c.key, ondelete="CASCADE"), primary_key=True),
    # A hash of the ratings and the method that it was fitted with.
    sa.Column("inputs", sa.Text, nullable=False),
    # The feature cache's key for the backbone that it needs, if it needs one.
    sa.Column("descriptor", sa.Text),
    sa.Column("card", sa.JSON, nullable=False),
    # In safetensors format. None where no attribute has enough ratings.
    sa.Column("arrays", sa.LargeBinary),
)

# By image, so that identical images can't differ.
estimates = sa.Table(
    "estimates",
    metadata,
    sa.Column(
        "group_key", sa.ForeignKey(predictors.c.group_key, ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("digest", sa.Text, primary_key=True),
    # The values of the predictor's attributes, then their margins.
    sa.Column("vector", sa.LargeBinary, nullable=False),
)

# One row: when the estimates were last found to be up to date.
estimates_checked = sa.Table(
    "estimates_checked",
    metadata,
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("method", sa.Text, nullable=False),
)
