"""Takes participants out of a study, with all that they gave."""

import sqlalchemy as sa

from texsense.catalog.tables import textures
from texsense.ratings.tables import ratings
from texsense.runtime.database import Change
from texsense.studies.participants import list_participants
from texsense.studies.results.purging import purge_rater
from texsense.studies.tables import study_participants


def remove_participants(change: Change, study_id: int, which: sa.ColumnElement[bool]) -> None:
    """Snapshots lose them too."""
    connection, people = change.connection, study_participants.c
    for person in list_participants(connection, study_id, which, people.started_at.is_not(None)):
        purge_rater(change, study_id, person.group_key, person.rater)
    chosen = (people.study_id == study_id) & which
    theirs = (ratings.c.study_id == study_id) & ratings.c.rater.in_(
        sa.select(people.rater).where(chosen)
    )
    rated = textures.c.id.in_(sa.select(ratings.c.texture_id).where(theirs))
    connection.execute(sa.update(textures).where(rated).values(revision=change.revision))
    connection.execute(sa.delete(ratings).where(theirs))
    connection.execute(sa.delete(study_participants).where(chosen))
