"""Stores answers and undoes them. Sending either again changes nothing."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.catalog.tables import textures
from texsense.errors import BadInput, Conflict, NotFound
from texsense.ratings.attributes import HIGHEST, LOWEST
from texsense.ratings.tables import ratings
from texsense.runtime.database import Change
from texsense.runtime.library import Library
from texsense.studies.answers import Answer, Undo, answer_row, rating_key, rating_row
from texsense.studies.links import follow, participant_with, unknown_link
from texsense.studies.participants import Participant
from texsense.studies.progress import Completion, Progress, answer_to, completion_of
from texsense.studies.sessions import preview_trials
from texsense.studies.tables import (
    study_answers,
    study_assignments,
    study_participants,
    study_stimuli,
)
from texsense.studies.trials import Trial

# An undone answer keeps its row, so their number needs a limit.
_MOST_UNDOS_OF_A_TRIAL = 20

Outcome = Literal["stored", "repeated", "refused"]


class Saved(BaseModel):
    outcomes: list[Outcome]
    progress: Progress


def save_actions(library: Library, key: str, actions: Sequence[Answer | Undo]) -> Saved:
    """It returns only once they are committed."""
    with suppress(NotFound), library.database.change() as change:
        return apply_actions(change, key, actions)
    with library.database.read() as connection:  # the key is no participant's
        return _pretend(connection, key, actions)


def apply_actions(change: Change, key: str, actions: Sequence[Answer | Undo]) -> Saved:
    if (person := participant_with(change.connection, key)) is None:
        raise unknown_link()
    if person.started_at is None:
        raise _not_started()
    return _Saving(change, person).apply(actions)


def _not_started() -> Conflict:
    return Conflict("This session has not been started.", field="key", mend="Start it first.")


def _pretend(connection: sa.Connection, key: str, actions: Sequence[Answer | Undo]) -> Saved:
    link = follow(connection, key)
    if link.kind != "preview":
        raise _not_started()
    progress = Progress(next=0, total=len(preview_trials(connection, link.study)))
    if actions and isinstance(last := actions[-1], Answer):
        progress.next, progress.last = last.trial + 1, last.id
    if progress.next >= progress.total:
        progress.completion = Completion(code="PREVIEW")
    return Saved(outcomes=["stored"] * len(actions), progress=progress)


# These run for every answer, so they are built once.
_PERSON = sa.bindparam("person", type_=sa.Integer)
_IS_UNDONE = sa.select(study_answers.c.undone).where(
    study_answers.c.participant_id == _PERSON, study_answers.c.client_id == sa.bindparam("client")
)
_SET_OF_TRIAL = (
    sa.select(*study_assignments.c["ends_at", "trials"])
    .where(study_assignments.c.participant_id == _PERSON)
    .where(study_assignments.c.ends_at > sa.bindparam("number"))
    .order_by(study_assignments.c.position)
    .limit(1)
)
_STAMP = (
    sa.update(textures)
    .where(
        sa.tuple_(textures.c.id, textures.c.digest).in_(
            sa.select(*study_stimuli.c["texture_id", "digest"]).filter_by(
                id=sa.bindparam("stimulus")
            )
        )
    )
    .returning(textures.c.id)
)
_ADVANCE = sa.update(study_participants).where(study_participants.c.id == _PERSON)
_ADD_ANSWER, _ADD_RATING = sa.insert(study_answers), sa.insert(ratings)


class _Saving:
    def __init__(self, change: Change, person: Participant) -> None:
        self._change = change
        self._connection = change.connection
        self._person = person
        self._next: int = person.answered
        self._last: str | None = None

    def apply(self, actions: Sequence[Answer | Undo]) -> Saved:
        person, now = self._person, time.time()
        outcomes = [self._answer(a) if isinstance(a, Answer) else self._undo(a) for a in actions]
        progress = Progress(next=self._next, total=person.total, last=self._last_answer())
        values = {"person": person.id, "answered": self._next, "seen_at": now}
        if self._next == person.total:
            values["finished_at"] = person.finished_at or now
            progress.completion = completion_of(self._connection, person.study_id)
        self._connection.execute(_ADVANCE, values)
        return Saved(outcomes=outcomes, progress=progress)

    def _answer(self, answer: Answer) -> Outcome:
        if self._is_undone(answer.id) is not None:
            return "repeated"
        if not answer.trial == self._next < self._person.total:
            return "refused"
        trial = self._trial(answer.trial)
        lowest, highest = (0, 1) if trial.item_id else (LOWEST, HIGHEST)
        if not lowest <= answer.value <= highest:
            raise BadInput(
                f"{answer.value} is no answer to trial {answer.trial}.",
                field="value",
                mend=f"Use {lowest:g} to {highest:g}.",
            )
        self._connection.execute(_ADD_ANSWER, answer_row(self._person, trial, answer))
        if texture_id := self._stamp(trial):
            row = rating_row(self._person, trial, texture_id, answer.value)
            self._connection.execute(_ADD_RATING, row)
        self._next, self._last = self._next + 1, answer.id
        return "stored"

    def _undo(self, undo: Undo) -> Outcome:
        if self._is_undone(undo.undo):
            return "repeated"
        if self._person.finished_at or undo.undo != self._last_answer():
            return "refused"
        own = {"participant_id": self._person.id, "trial": self._next - 1}
        tries = sa.select(sa.func.count(study_answers.c.id)).filter_by(**own)
        if self._connection.execute(tries).scalar_one() > _MOST_UNDOS_OF_A_TRIAL:
            return "refused"
        self._connection.execute(sa.update(study_answers).filter_by(**own).values(undone=True))
        self._next, self._last = self._next - 1, None
        trial = self._trial(self._next)
        if texture_id := self._stamp(trial):
            rating = rating_key(self._person, trial, texture_id)
            self._connection.execute(sa.delete(ratings).filter_by(**rating))
        return "stored"

    def _is_undone(self, client_id: str) -> bool | None:
        """None for an answer that has not arrived."""
        which = {"person": self._person.id, "client": client_id}
        undone: bool | None = self._connection.scalar(_IS_UNDONE, which)
        return undone

    def _last_answer(self) -> str | None:
        return self._last or answer_to(self._connection, self._person.id, self._next - 1)

    def _trial(self, number: int) -> Trial:
        which = {"person": self._person.id, "number": number}
        ends_at, trials = self._connection.execute(_SET_OF_TRIAL, which).one()
        return Trial(*trials[number - ends_at])

    def _stamp(self, trial: Trial) -> int | None:
        """The texture that a trial rates. None if it is deleted, or has become another image."""
        if trial.item_id:
            return None
        which = {"stimulus": trial.stimulus_id, "revision": self._change.revision}
        texture_id: int | None = self._connection.scalar(_STAMP, which)
        return texture_id
