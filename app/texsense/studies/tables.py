import sqlalchemy as sa

from texsense.catalog.tables import textures
from texsense.ratings.tables import studies
from texsense.runtime.tables import metadata


def _part_of(parent: str, name: str = "study_id") -> sa.Column[int]:
    return sa.Column(name, sa.ForeignKey(parent, ondelete="CASCADE"), nullable=False)


study_designs = sa.Table(
    "study_designs",
    metadata,
    sa.Column("study_id", sa.ForeignKey(studies.c.id), primary_key=True, autoincrement=False),
    # "rating" or "judging".
    sa.Column("kind", sa.Text, nullable=False),
    # "draft", "open" or "closed".
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("design", sa.JSON, nullable=False),
    # The words and examples that participants see, whatever a later release's defaults are.
    sa.Column("wording", sa.JSON, nullable=False),
    sa.Column("link_key", sa.Text, nullable=False, unique=True),
    sa.Column("preview_key", sa.Text, nullable=False, unique=True),
    # Keys the hashes of Prolific ids, so that they differ between studies.
    sa.Column("pepper", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    # When the first person started, which froze the design.
    sa.Column("started_at", sa.Double),
)

study_stimuli = sa.Table(
    "study_stimuli",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _part_of("study_designs.study_id"),
    # "test", "example" or "practice".
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("texture_id", sa.ForeignKey(textures.c.id, ondelete="SET NULL"), index=True),
    # These three describe the texture as it was when its copy was made.
    sa.Column("collection", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    # Names the copy, in the file store and in URLs.
    sa.Column("token", sa.Text, nullable=False),
    # For the test stimuli of a rating study.
    sa.Column("set_index", sa.Integer),
    sa.UniqueConstraint("study_id", "token"),
    sqlite_autoincrement=True,
)

# What a judging study asks.
study_items = sa.Table(
    "study_items",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _part_of("study_designs.study_id"),
    sa.Column("position", sa.Integer, nullable=False),
    _part_of("study_stimuli.id", "stimulus_id"),
    sa.Column("attribute_key", sa.Text, nullable=False),
    sa.Column("target", sa.Double, nullable=False),
    sa.Column("prompt", sa.Text, nullable=False),
    sa.Column("set_index", sa.Integer, nullable=False),
    sa.UniqueConstraint("study_id", "position"),
    sqlite_autoincrement=True,
)

study_participants = sa.Table(
    "study_participants",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _part_of("study_designs.study_id"),
    sa.Column("rater", sa.Text, nullable=False),
    # The secret in their link.
    sa.Column("key", sa.Text, nullable=False, unique=True),
    # A keyed hash of the Prolific id, or of the browser's random id, of one who came by open link.
    sa.Column("identity", sa.Text, unique=True),
    sa.Column("group_key", sa.Text),
    sa.Column("simulated", sa.Boolean, nullable=False),
    sa.Column("seed", sa.Integer, nullable=False),
    sa.Column("background", sa.JSON, nullable=False),
    sa.Column("display", sa.JSON, nullable=False),
    # Trials are answered in order, so this is the number of the next one too.
    sa.Column("answered", sa.Integer, nullable=False),
    sa.Column("total", sa.Integer, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    # Also when they consented.
    sa.Column("started_at", sa.Double),
    sa.Column("seen_at", sa.Double),
    sa.Column("finished_at", sa.Double),
    sa.UniqueConstraint("study_id", "rater"),
    sqlite_autoincrement=True,
)

study_assignments = sa.Table(
    "study_assignments",
    metadata,
    _part_of("study_participants.id", "participant_id"),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("set_index", sa.Integer, nullable=False),
    # How many trials are answered once this set is complete.
    sa.Column("ends_at", sa.Integer, nullable=False),
    # In their order. They are stored so that no upgrade can reorder a running session.
    sa.Column("trials", sa.JSON, nullable=False),
    sa.PrimaryKeyConstraint("participant_id", "position"),
)

study_answers = sa.Table(
    "study_answers",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _part_of("study_participants.id", "participant_id"),
    # Chosen by the page, so that an answer that is sent twice is known again.
    sa.Column("client_id", sa.Text, nullable=False),
    sa.Column("trial", sa.Integer, nullable=False),
    sa.Column("set_index", sa.Integer, nullable=False),
    sa.Column("block", sa.Integer, nullable=False),
    # These two have no foreign keys, which would make deleting a study scan for each stimulus.
    sa.Column("stimulus_id", sa.Integer, nullable=False),
    sa.Column("item_id", sa.Integer),
    sa.Column("attribute_key", sa.Text, nullable=False),
    sa.Column("repeat", sa.Integer, nullable=False),
    # 1 to 9, or in a judging study 1 for yes and 0 for no.
    sa.Column("value", sa.Integer, nullable=False),
    sa.Column("response_ms", sa.Integer),
    sa.Column("shown_px", sa.Double),
    sa.Column("input", sa.Text),
    # Whether the page was hidden during the trial, which spoils its response time.
    sa.Column("interrupted", sa.Boolean, nullable=False),
    sa.Column("answered_at", sa.Double, nullable=False),
    # An undone answer stays, so that a late copy of it can't bring it back.
    sa.Column("undone", sa.Boolean, nullable=False),
    sa.UniqueConstraint("participant_id", "client_id"),
    sa.Index(None, "participant_id", "trial"),
)
