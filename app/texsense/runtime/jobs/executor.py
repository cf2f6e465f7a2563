"""Runs jobs in this process, and takes over those whose process died."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from typing import Any, Self

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer, SetWorkflowID, WorkflowHandle

from texsense.errors import TexsenseError
from texsense.runtime.jobs import queue
from texsense.runtime.jobs.context import JobCancelled, JobContext
from texsense.runtime.jobs.records import Job, get_job, list_jobs, update_job
from texsense.runtime.library import Library
from texsense.runtime.tables import executors

# Called as function(library, context, **params); returns the job's result.
JobFunction = Callable[..., dict[str, Any]]

_HEARTBEAT_SECONDS = 1.0
_MAX_FRUITLESS_STARTS = 5

logger = logging.getLogger(__name__)


class Executor:
    """One per process, since DBOS is. Without `takes_jobs` it runs only what start() is given."""

    def __init__(
        self, library: Library, functions: Mapping[str, JobFunction], *, takes_jobs: bool
    ) -> None:
        self._library = library
        self._functions = functions
        self._takes_jobs = takes_jobs
        self._id = uuid.uuid4().hex
        self._started: list[WorkflowHandle[None]] = []
        self._stopping = threading.Event()
        self._heart = threading.Thread(target=self._keep_beating, daemon=True)

    def __enter__(self) -> Self:
        DBOS(
            config={
                "name": queue.APPLICATION,
                "system_database_url": queue.system_database_url(self._library),
                "application_version": queue.JOBS_VERSION,
                "executor_id": self._id,
                "serializer": DBOSPortableJSONSerializer(),
                "log_level": "ERROR",
            }
        )

        @DBOS.workflow(name=queue.WORKFLOW, max_recovery_attempts=None)
        def run_job(job_id: str) -> None:
            self._run(get_job(self._library, job_id))

        self._workflow = run_job
        DBOS.listen_queues(list(self._functions) if self._takes_jobs else [])
        self._beat()
        DBOS.launch()
        if self._takes_jobs:
            for kind in self._functions:
                DBOS.register_queue(kind, worker_concurrency=1, polling_interval_sec=0.1)
        self._heart.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        for workflow in self._started:  # a cancelled job runs on to its next report
            workflow.get_result()
        self._stopping.set()
        self._heart.join()
        DBOS.destroy(destroy_registry=True)
        with self._library.database.write() as connection:
            connection.execute(sa.delete(executors).where(executors.c.id == self._id))

    def start(self, job: Job) -> None:
        with SetWorkflowID(job.id):
            self._started.append(DBOS.start_workflow(self._workflow, job.id))

    def _run(self, job: Job) -> None:
        library = self._library
        starts = job.fruitless_starts + 1
        if not update_job(library, job.id, status="running", fruitless_starts=starts):
            return
        try:
            if starts > _MAX_FRUITLESS_STARTS:
                raise TexsenseError(
                    f"The worker died {_MAX_FRUITLESS_STARTS} times at the same point of this job.",
                    mend="Check that the machine has enough memory, then start the job again.",
                )
            result = self._functions[job.kind](library, JobContext(library, job.id), **job.params)
        except JobCancelled:
            return
        except Exception as error:
            if self._stopping.is_set():
                raise  # the shutdown broke it; the next worker resumes it
            update_job(library, job.id, status="failed", error=_explained(error).describe())
        else:
            update_job(library, job.id, status="done", result=result)

    def _keep_beating(self) -> None:
        while not self._stopping.is_set():
            try:
                self._beat()
                if self._takes_jobs:
                    self._adopt_orphans()
            except sa.exc.OperationalError as error:
                logger.warning("The database is out of reach: %s", error.orig)
            self._stopping.wait(_HEARTBEAT_SECONDS)

    def _beat(self) -> None:
        now = time.time()
        outdated = (executors.c.id == self._id) | (
            executors.c.heartbeat_at < now - queue.SILENCE_MEANS_DEAD_SECONDS
        )
        row = {"id": self._id, "takes_jobs": self._takes_jobs, "heartbeat_at": now}
        with self._library.database.write() as connection:
            connection.execute(sa.delete(executors).where(outdated))
            connection.execute(sa.insert(executors).values(row))

    def _adopt_orphans(self) -> None:
        pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        owners = {workflow.executor_id for workflow in pending if workflow.executor_id}
        if dead := owners - queue.live_executors(self._library).keys():
            DBOS.recover_workflows(sorted(dead))
        # A submitter can die between writing the row and enqueueing. Enqueueing twice is harmless.
        for job in list_jobs(self._library, unfinished=True):
            age = time.time() - job.created_at.timestamp()
            if job.status == "queued" and age > queue.SILENCE_MEANS_DEAD_SECONDS:
                queue.enqueue(self._library, job)


def _explained(error: Exception) -> TexsenseError:
    if isinstance(error, TexsenseError):
        return error
    if isinstance(error, OSError):
        return TexsenseError(f"{error}.", mend="Mend that, then start the job again.")
    logger.error("A job failed", exc_info=error)
    return TexsenseError(f"The job hit a fault in Texsense: {error!r}.", mend="The log has more.")
