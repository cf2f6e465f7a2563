"""Deletes a participant's data for good, with what was derived from it."""

from collections.abc import Collection

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.errors import Conflict, Unavailable
from texsense.estimates.records import Record, replace_predictor
from texsense.estimates.tables import estimates, predictors
from texsense.ratings.groups import ALL, PERSONAL, list_groups
from texsense.ratings.tables import exclusions, ratings
from texsense.ratings.wording import counted
from texsense.runtime.database import Change
from texsense.runtime.library import Library
from texsense.studies.participants import get_participant
from texsense.studies.records import lock_study
from texsense.studies.removing import remove_participants, remove_ratings
from texsense.studies.results.purging import purge_rater
from texsense.studies.results.screening import find_rater
from texsense.studies.results.tables import snapshot_raters
from texsense.studies.tables import study_answers, study_assignments, study_participants

_HOLDERS = (study_participants, study_assignments, study_answers, ratings, exclusions)
_DERIVED = (snapshot_raters, predictors, estimates)


class Withdrawn(BaseModel):
    withdrawn: str
    answers: int


def withdraw(library: Library, study_id: int, rater: str, *, confirm: bool = True) -> Withdrawn:
    """The estimates that learned from the rater go too, until the caller has them refitted."""
    with library.database.change() as change:
        study = lock_study(change.connection, study_id)
        person = get_participant(change.connection, study_id, rater)
        done = _confirmed(person.rater, person.answered, confirm)
        purge_rater(change, study_id, person.group_key, person.rater)
        remove_participants(change, study_id, study_participants.c.id == person.id)
        is_person = person.started_at and not person.simulated
        if is_person and study.kind == "rating":
            forget_predictors(change, [person.group_key])
    if is_person:
        scrub(library)
    return done


def withdraw_rater(
    library: Library, study: str, rater: str, group: str | None, *, confirm: bool = True
) -> Withdrawn:
    """The same for anyone who has ratings, from a session or from a file."""
    with library.database.change() as change:
        study_id, group, rater = find_rater(change.connection, study, rater, group)
        who = {"study_id": study_id, "group_key": group, "rater": rater}
        standing = sa.select(sa.func.count(ratings.c.id)).filter_by(**who, replaced_by=None)
        done = _confirmed(rater, change.connection.execute(standing).scalar_one(), confirm)
        purge_rater(change, study_id, group, rater)
        remove_ratings(change, study_id, [(group, rater)])
        remove_participants(change, study_id, study_participants.c.rater == rater)
        forget_predictors(change, [group])
    scrub(library)
    return done


def _confirmed(rater: str, answers: int, confirm: bool) -> Withdrawn:
    if not confirm:
        raise Conflict(
            f"{rater} and {counted(answers, 'answer')} would be deleted for good.",
            field="confirm",
            mend="Confirm to delete them, or exclude the rater, which can be reversed.",
        )
    return Withdrawn(withdrawn=rater, answers=answers)


def forget_predictors(change: Change, groups: Collection[str]) -> None:
    """A predictor holds the means that it learned from."""
    for group in list_groups(change.connection):
        if group.key in (ALL, *groups) or group.kind == PERSONAL:
            replace_predictor(change, group.key, Record(), None, {})


def scrub(library: Library) -> None:
    """Rewrites the database's files, where deleted rows would otherwise stay readable."""
    database = library.database
    try:
        with database.engine.connect() as connection:
            if database.is_sqlite:
                connection.exec_driver_sql("VACUUM")
                busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
            else:
                names = ", ".join(table.name for table in (*_HOLDERS, *_DERIVED))
                connection.execution_options(isolation_level="AUTOCOMMIT")
                connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {names}")
                busy = False
    except sa.exc.OperationalError as error:
        raise _not_scrubbed(str(error.orig).splitlines()[0]) from error
    if busy:
        raise _not_scrubbed("another program is reading it")


def _not_scrubbed(why: str) -> Unavailable:
    return Unavailable(
        f"The data is deleted, but the database's files may still hold traces of it: {why}.",
        mend="Run `texsense studies scrub`.",
    )
