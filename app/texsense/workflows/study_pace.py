"""Keeps refits rare while a study runs, since each answer would otherwise start one."""

import time

import sqlalchemy as sa

from texsense.runtime.jobs.records import list_jobs
from texsense.runtime.library import Library
from texsense.studies.tables import study_participants

# Longer than a break between attributes usually is.
LULL_SECONDS = 120
SECONDS_BETWEEN_REFITS = 15 * 60


def refit_can_wait(library: Library) -> bool:
    """True while people are answering, unless the estimates have waited long enough."""
    people, now = study_participants.c, time.time()
    answering = sa.select(sa.func.min(people.started_at)).where(
        people.seen_at > now - LULL_SECONDS, people.finished_at.is_(None)
    )
    with library.database.read() as connection:
        since = connection.scalar(answering)
    if since is None:
        return False
    refits = [job.created_at.timestamp() for job in list_jobs(library, kind="estimate", limit=1)]
    return bool(now - max([since, *refits]) < SECONDS_BETWEEN_REFITS)
