"""Hands jobs to whichever worker is up. A job's row is all that a worker needs to claim it."""

import sqlalchemy as sa

from texsense.runtime.jobs import presence
from texsense.runtime.jobs.records import UNFINISHED, Job, JobRequest, create_job, insert_job
from texsense.runtime.library import Library
from texsense.runtime.tables import jobs, library_state


def submit(library: Library, request: JobRequest) -> Job:
    return create_job(library, request)


def submit_unless_under_way(library: Library, request: JobRequest) -> None:
    """Of several workers that think of the same kind of job at once, one starts it."""
    under_way = sa.exists().where(jobs.c.kind == request.kind, jobs.c.status.in_(UNFINISHED))
    with library.database.write() as connection:
        connection.execute(sa.select(library_state).with_for_update())
        if not connection.scalar(sa.select(under_way)):
            insert_job(library, connection, request)


def live_executors(library: Library) -> dict[str, bool]:
    """By id, whether each takes other processes' jobs."""
    return {key: member.takes_jobs for key, member in presence.roll_call(library)[0].items()}


def worker_is_up(library: Library) -> bool:
    return bool(presence.live_workers(library))
