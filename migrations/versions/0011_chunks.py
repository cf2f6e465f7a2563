"""What workers can do, and the chunks that they share."""

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    pass
