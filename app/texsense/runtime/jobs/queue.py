"""Hands jobs to whichever worker is up, through DBOS."""

import time
from functools import cache

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

from texsense.runtime.jobs.records import Job, JobRequest, create_job
from texsense.runtime.library import Library
from texsense.runtime.tables import executors

APPLICATION = "texsense"
WORKFLOW = "run_job"
# DBOS resumes only work of the same version. Raise it when the steps of a job change.
JOBS_VERSION = "1"
SILENCE_MEANS_DEAD_SECONDS = 8.0


def submit(library: Library, request: JobRequest) -> Job:
    job = create_job(library, request)
    enqueue(library, job)
    return job


def enqueue(library: Library, job: Job) -> None:
    """Each kind has its own queue, so a long training never holds up an import."""
    _client(system_database_url(library)).enqueue(
        {
            "workflow_name": WORKFLOW,
            "queue_name": job.kind,
            "workflow_id": job.id,
            "app_version": JOBS_VERSION,
        },
        job.id,
    )


def live_executors(library: Library) -> dict[str, bool]:
    """By id, whether each takes jobs from the queues."""
    heard = executors.c.heartbeat_at > time.time() - SILENCE_MEANS_DEAD_SECONDS
    with library.database.read() as connection:
        return {
            row.id: row.takes_jobs for row in connection.execute(sa.select(executors).where(heard))
        }


def worker_is_up(library: Library) -> bool:
    return any(live_executors(library).values())


def system_database_url(library: Library) -> str:
    url = library.database.url
    if library.database.is_sqlite:  # a file of its own, so polling never waits on the library
        url = url.set(database=f"{url.database}.jobs")
    return url.render_as_string(hide_password=False)


@cache
def _client(url: str) -> DBOSClient:
    DBOS.migrate(url)
    return DBOSClient(
        system_database_url=url,
        serializer=DBOSPortableJSONSerializer(),
        application_name=APPLICATION,
    )
