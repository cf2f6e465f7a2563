"""What the secret in a link opens."""

from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from texsense.errors import NotFound
from texsense.runtime.library import Library
from texsense.studies.participants import Participant
from texsense.studies.records import StudyRecord, find_studies, get_study
from texsense.studies.stimuli import read_stimulus
from texsense.studies.tables import study_designs, study_participants, study_stimuli

LinkKind = Literal["personal", "open", "preview"]

_KEY = sa.bindparam("secret", type_=sa.Text)
_PARTICIPANT = sa.select(study_participants).where(study_participants.c.key == _KEY)
_SHARED_KEYS = study_designs.c["link_key", "preview_key"]
_STIMULUS = sa.select(study_stimuli.c.token).where(
    study_stimuli.c.token == sa.bindparam("name"),
    study_stimuli.c.study_id.in_(
        sa.union_all(
            _PARTICIPANT.with_only_columns(study_participants.c.study_id),
            sa.select(study_designs.c.study_id).where(
                sa.or_(*(each == _KEY for each in _SHARED_KEYS))
            ),
        )
    ),
)


@dataclass(frozen=True)
class Link:
    kind: LinkKind
    key: str
    study: StudyRecord
    participant: Participant | None = None


def unknown_link() -> NotFound:
    return NotFound(
        "This link leads to no study.",
        field="key",
        mend="Check that you have all of it, or ask the researcher for another.",
    )


def participant_with(connection: sa.Connection, key: str) -> Participant | None:
    return connection.execute(_PARTICIPANT, {"secret": key}).first()


def follow(connection: sa.Connection, key: str) -> Link:
    if participant := participant_with(connection, key):
        return Link("personal", key, get_study(connection, participant.study_id), participant)
    for study in find_studies(connection, sa.or_(*(each == key for each in _SHARED_KEYS))):
        if key == study.preview_key:
            return Link("preview", key, study)
        if study.design.open_link:
            return Link("open", key, study)
    raise unknown_link()


def image_for(library: Library, key: str, token: str) -> bytes:
    """A token can't be guessed, and a session names only those of its own images."""
    with library.database.glance() as connection:
        known = connection.scalar(_STIMULUS, {"secret": key, "name": token})
    if known is None:
        raise NotFound("This link has no such image.", field="token")
    return read_stimulus(library, known)
