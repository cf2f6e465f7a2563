"""How far a participant is, by what is stored."""

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.studies.participants import Participant
from texsense.studies.records import get_study
from texsense.studies.tables import study_answers

_STANDING = sa.select(study_answers).where(
    study_answers.c.participant_id == sa.bindparam("person"),
    study_answers.c.trial == sa.bindparam("number"),
    ~study_answers.c.undone,
)


class Completion(BaseModel):
    code: str
    url: str | None = None


class Progress(BaseModel):
    # The first unanswered trial, counting from 0.
    next: int
    total: int
    # The id of the last answer, which is the one that can be undone.
    last: str | None = None
    completion: Completion | None = None


def completion_of(connection: sa.Connection, study_id: int) -> Completion:
    design = get_study(connection, study_id).design
    return Completion(code=design.completion_code, url=design.return_url)


def answer_to(connection: sa.Connection, participant_id: int, trial: int) -> str | None:
    """The id of the answer that stands."""
    found = connection.execute(_STANDING, {"person": participant_id, "number": trial}).first()
    return found.client_id if found else None


def progress_of(connection: sa.Connection, person: Participant) -> Progress:
    return Progress(
        next=person.answered,
        total=person.total,
        last=answer_to(connection, person.id, person.answered - 1),
        completion=completion_of(connection, person.study_id) if person.finished_at else None,
    )
