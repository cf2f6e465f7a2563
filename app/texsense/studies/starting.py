"""Lets a participant in, once however often they ask."""

import time
from dataclasses import replace
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from texsense.errors import BadInput, Conflict
from texsense.runtime.library import Library
from texsense.studies.assignment import assign
from texsense.studies.links import Link, follow
from texsense.studies.participants import (
    add_participants,
    checked_group,
    identity_of,
    list_participants,
)
from texsense.studies.records import StudyRecord, lock_study, update_study
from texsense.studies.sessions import Session, preview_trials, session_for, settled_group
from texsense.studies.tables import study_participants
from texsense.studies.trials import load_sets
from texsense.studies.wording import CHOICES

_AGES = range(1, 121)


class Visitor(BaseModel, extra="forbid"):
    """Tells apart the people who come by the open link."""

    visitor: str | None = Field(None, pattern=r"^[\w-]{16,64}$", description="Random.")
    prolific_pid: str | None = Field(None, pattern=r"^[A-Za-z0-9]{8,64}$")


class Display(BaseModel, extra="forbid"):
    screen_width: int | None = Field(None, ge=0, le=100_000)
    screen_height: int | None = Field(None, ge=0, le=100_000)
    pixel_ratio: float | None = Field(None, gt=0, le=100)
    pixels_per_mm: float | None = Field(None, gt=0, le=1000)


class Start(Visitor):
    consent: Literal[True]
    group: str | None = None
    background: dict[str, int | str | None] = {}
    display: Display = Display()


def resume_session(library: Library, key: str, visitor: Visitor) -> Session:
    with library.database.read() as connection:
        return session_for(connection, _recognise(connection, follow(connection, key), visitor))


def start_session(library: Library, key: str, start: Start) -> str:
    """The participant's own key. A preview keeps its key, and stores nothing."""
    with library.database.read() as connection:
        link = follow(connection, key)
    if link.kind == "preview":
        return key
    with library.database.write() as connection:
        lock_study(connection, link.study.id)
        link = _recognise(connection, follow(connection, key), start)
        study, person = link.study, link.participant
        if person and person.started_at:
            return link.key
        if study.status != "open":
            raise Conflict(
                "This study is not taking participants.", field="key", mend="Ask the researcher."
            )
        group = settled_group(link) or checked_group(study, start.group or "")
        details = {
            "background": _checked_background(study, start),
            "display": start.display.model_dump(exclude_none=True),
        }
        if person is None:
            identity = _required_identity(study, start)
            (person,) = add_participants(connection, study, 1, group=group, identity=identity)
        assign(connection, study, load_sets(connection, study), person, group, **details)
        if study.started_at is None:
            update_study(connection, study.id, started_at=time.time())
        return str(person.key)


def started_session(library: Library, key: str) -> Session:
    with library.database.read() as connection:
        link = follow(connection, key)
        trials = preview_trials(connection, link.study) if link.kind == "preview" else ()
        return session_for(connection, link, trials)


def _recognise(connection: sa.Connection, link: Link, visitor: Visitor) -> Link:
    """The personal link of one who came by the open link before."""
    outside_id = visitor.prolific_pid or visitor.visitor
    if link.kind == "open" and outside_id:
        same = study_participants.c.identity == identity_of(link.study, outside_id)
        for person in list_participants(connection, link.study.id, same):
            return replace(link, kind="personal", key=person.key, participant=person)
    return link


def _required_identity(study: StudyRecord, visitor: Visitor) -> str:
    if study.design.prolific and not visitor.prolific_pid:
        raise BadInput(
            "This study needs your Prolific id.",
            field="prolific_pid",
            mend="Open it from Prolific.",
        )
    if not (outside_id := visitor.prolific_pid or visitor.visitor):
        raise BadInput(
            "An open link needs a visitor id.", field="visitor", mend="Send a random one."
        )
    return identity_of(study, outside_id)


def _checked_background(study: StudyRecord, start: Start) -> dict[str, int | str]:
    allowed = {str(key): CHOICES[key] or _AGES for key in study.design.questions}
    given = {key: value for key, value in start.background.items() if value is not None}
    for key, value in given.items():
        if value not in allowed.get(key, ()):
            raise BadInput(
                f"The study has no question {key[:40]!r} that takes this answer.",
                field=f"background.{key[:40]}",
                mend="Choose one of its answers, or leave it out.",
            )
    return given
