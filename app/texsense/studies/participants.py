"""Who takes part. A participant is a random code, and has no name or address."""

import hashlib
import hmac
import random
import secrets
import time
from collections.abc import Sequence
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.catalog.browse import MAX_ID
from texsense.errors import BadInput, Conflict, NotFound
from texsense.ratings.exclusions import exclude_rater, excluded_raters, include_rater
from texsense.ratings.groups import group_key_for
from texsense.runtime.library import Library
from texsense.studies.describing import link_for
from texsense.studies.design import random_code
from texsense.studies.records import StudyRecord, get_study, lock_study
from texsense.studies.tables import study_participants

MOST_PARTICIPANTS = 20_000

# A row of study_participants.
Participant = sa.Row[*tuple[Any, ...]]
State = Literal["invited", "active", "abandoned", "finished"]


class PersonalLink(BaseModel):
    rater: str
    group: str | None
    link: str


class Exclusion(BaseModel):
    rater: str
    excluded: bool


class ProlificMatch(BaseModel):
    prolific_pid: str
    rater: str | None = None
    state: State | None = None
    excluded: bool = False


def state_of(study: StudyRecord, participant: Participant, now: float) -> State:
    if participant.started_at is None:
        return "invited"
    if participant.finished_at is not None:
        return "finished"
    idle = now - participant.seen_at
    return "abandoned" if idle > 60 * study.design.abandon_minutes else "active"


def identity_of(study: StudyRecord, outside_id: str) -> str:
    """A Prolific id points to a person, so only this is kept. It can't be turned back."""
    message = outside_id.strip().lower().encode()
    return hmac.new(study.pepper.encode(), message, hashlib.sha256).hexdigest()


def list_participants(
    connection: sa.Connection, study_id: int, *which: sa.ColumnElement[bool]
) -> Sequence[Participant]:
    own = sa.select(study_participants).filter_by(study_id=study_id).where(*which)
    return connection.execute(own.order_by(study_participants.c.id)).all()


def get_participant(connection: sa.Connection, study_id: int, rater: str) -> Participant:
    code = rater.strip().lower()
    for found in list_participants(connection, study_id, study_participants.c.rater == code):
        return found
    raise NotFound(
        f"The study has no participant {rater[:40]!r}.",
        field="rater",
        mend="`texsense studies status` lists them.",
    )


def add_participants(
    connection: sa.Connection,
    study: StudyRecord,
    count: int,
    *,
    group: str | None,
    identity: str | None = None,
    simulated: bool = False,
) -> Sequence[Participant]:
    """The caller holds the study's lock."""
    people = study_participants
    enrolled = sa.select(sa.func.count(people.c.id)).filter_by(study_id=study.id)
    before = connection.execute(enrolled).scalar_one()
    if before + count > MOST_PARTICIPANTS:
        raise Conflict(f"A study holds at most {MOST_PARTICIPANTS} participants.", field="count")
    shared: dict[str, Any] = {"study_id": study.id, "group_key": group, "identity": identity}
    shared |= {"simulated": simulated, "background": {}, "display": {}, "answered": 0, "total": 0}
    # From the last one's seed, since after a withdrawal their number would repeat someone's order.
    newest = sa.select(people.c.seed).filter_by(study_id=study.id).order_by(people.c.id.desc())
    rng = random.Random(f"{study.design.seed} {connection.scalar(newest.limit(1)) or 0}")
    rows = [
        {"rater": f"{'sim' if simulated else 'p'}-{random_code(8)}", "seed": rng.randrange(MAX_ID)}
        | {"key": secrets.token_urlsafe(18), "created_at": time.time(), **shared}
        for _ in range(count)
    ]
    added = connection.execute(sa.insert(people).returning(people), rows).all()
    return sorted(added, key=lambda row: row.id)


def checked_group(study: StudyRecord, name: str) -> str:
    if group_key_for(name) not in study.design.groups:
        raise BadInput(
            f"The study has no group {name[:40]!r}.",
            field="group",
            mend=f"Use one of {', '.join(study.design.groups)}.",
        )
    return group_key_for(name)


def make_links(
    library: Library, study_id: int, count: int, group: str | None
) -> list[PersonalLink]:
    """Without a group, each participant is asked for theirs."""
    if not 1 <= count <= MOST_PARTICIPANTS:
        raise BadInput(f"The count must be from 1 to {MOST_PARTICIPANTS}.", field="count")
    with library.database.write() as connection:
        study = lock_study(connection, study_id)
        key = None if group is None else checked_group(study, group)
        return list(map(_link, add_participants(connection, study, count, group=key)))


def list_links(library: Library, study_id: int) -> list[PersonalLink]:
    people = study_participants.c
    with library.database.read() as connection:
        get_study(connection, study_id)
        invited = people.identity.is_(None) & ~people.simulated
        return list(map(_link, list_participants(connection, study_id, invited)))


def _link(participant: Participant) -> PersonalLink:
    return PersonalLink(
        rater=participant.rater, group=participant.group_key, link=link_for(participant.key)
    )


def set_excluded(
    library: Library, study_id: int, rater: str, excluded: bool, reason: str = ""
) -> Exclusion:
    """An excluded rater's sets are dealt again."""
    with library.database.change() as change:
        get_study(change.connection, study_id)
        person = get_participant(change.connection, study_id, rater)
        if person.started_at is None:
            raise Conflict(
                f"{person.rater} has not started.",
                field="rater",
                mend="To cancel the link, withdraw the participant.",
            )
        if excluded:
            exclude_rater(change, study_id, person.group_key, person.rater, reason)
        else:
            include_rater(change, study_id, person.group_key, person.rater)
    return Exclusion(rater=person.rater, excluded=excluded)


def match_prolific(library: Library, study_id: int, pids: Sequence[str]) -> list[ProlificMatch]:
    with library.database.read() as connection:
        study = get_study(connection, study_id)
        known = {each.identity: each for each in list_participants(connection, study_id)}
        excluded = excluded_raters(connection, study_id)
    matches = [ProlificMatch(prolific_pid=pid) for pid in pids]
    for match in matches:
        if person := known.get(identity_of(study, match.prolific_pid)):
            match.rater, match.state = person.rater, state_of(study, person, time.time())
            match.excluded = (person.group_key, person.rater) in excluded
    return matches
