"""DBOS's side of jobs: its database, the names that are kept there, and clearing it out."""

import logging
from functools import cache
from pathlib import Path

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

from texsense.runtime.disposable import discard_if_damaged
from texsense.runtime.jobs.presence import roll_call
from texsense.runtime.jobs.records import unfinished_ids
from texsense.runtime.library import Library

JOB_WORKFLOW = "run_job"
CHUNK_WORKFLOW = "run_chunk"
# Raise it when the steps of a job change. A job that another version began then starts afresh.
JOBS_VERSION = "2"

_APPLICATION = "texsense"
_SWEPT_AT_ONCE = 5000

# Finding no handler, DBOS would add its own, which writes neither JSON nor short errors.
logging.getLogger("dbos").addHandler(logging.NullHandler())


def configure(library: Library, executor_id: str) -> None:
    if library.database.is_sqlite:  # its unfinished jobs then start afresh
        discard_if_damaged(Path(f"{library.database.url.database}.jobs"))
    DBOS(
        config={
            "name": _APPLICATION,
            "system_database_url": _url(library),
            "application_version": JOBS_VERSION,
            "executor_id": executor_id,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "ERROR",
            # Nothing listens, so this runs no query, but a command's end waits out one turn.
            "notification_listener_polling_interval_sec": 0.1,
        }
    )


def client(library: Library) -> DBOSClient:
    return _client(_url(library))


def workflow_id(job_id: str, part: str = f"version-{JOBS_VERSION}") -> str:
    return f"{job_id}/{part}"


def sweep(library: Library) -> None:
    """Deletes the history of jobs that have ended, and the queues of executors that are gone."""
    # Read first, so that whatever begins meanwhile is in neither list.
    workflows = DBOS.list_workflows(load_input=False, load_output=False, limit=_SWEPT_AT_ONCE)
    queues = [queue.name for queue in DBOS.list_queues()]
    living, _ = roll_call(library)
    needed = unfinished_ids(library)
    DBOS.delete_workflows(
        [
            each.workflow_id
            for each in workflows
            if each.workflow_id.partition("/")[0] not in needed
            and not (each.status == "PENDING" and each.executor_id in living)
        ]
    )
    for name in set(queues) - living.keys():
        DBOS.delete_queue(name)


def _url(library: Library) -> str:
    url = library.database.url
    if library.database.is_sqlite:  # a file of its own, so polling never waits on the library
        url = url.set(database=f"{url.database}.jobs")
    return url.render_as_string(hide_password=False)


@cache
def _client(url: str) -> DBOSClient:
    return DBOSClient(
        system_database_url=url,
        serializer=DBOSPortableJSONSerializer(),
        application_name=_APPLICATION,
        retry_connection_errors=False,
    )
