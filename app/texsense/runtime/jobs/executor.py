"""Runs jobs and other workers' chunks in this process, and takes over from those that died."""

import logging
import math
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from dbos import DBOS, SetWorkflowID

from texsense.errors import TexsenseError
from texsense.runtime.failures import DATABASE_FAILURES, first_line, is_outage
from texsense.runtime.jobs import presence, system
from texsense.runtime.jobs.claiming import Chooser, JobKind, claim, release_all
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.endings import Interrupted, JobCancelled, explained, interruption
from texsense.runtime.jobs.helping import Helping
from texsense.runtime.jobs.lanes import ChunkFunction
from texsense.runtime.jobs.places import require_seen
from texsense.runtime.jobs.presence import SILENCE_MEANS_DEAD_SECONDS, Member
from texsense.runtime.jobs.records import Job, get_job, unfinished_ids, update_job
from texsense.runtime.library import Library

_HEARTBEAT_SECONDS = 1.0
_POLL_SECONDS = 0.15
# The queue is woken whenever it may hold something, which is cheaper than DBOS's own polling.
_QUEUE_POLL_SECONDS = 5.0
_SWEEP_SECONDS = 60.0
_STOP_SECONDS = 3.0
_MOST_FRUITLESS_STARTS = 5

logger = logging.getLogger(__name__)


@dataclass
class _Held:
    kind: str
    # When to give up waiting for DBOS to start it, and claim it again.
    due: float


class Executor:
    """One per process, since DBOS is. Without `takes_jobs` it runs only what take() is given."""

    def __init__(
        self,
        library: Library,
        kinds: Mapping[str, JobKind],
        chunk_functions: Iterable[ChunkFunction] = (),
        *,
        takes_jobs: bool,
        cores: int,
        gpu: bool = False,
    ) -> None:
        self._library = library
        self._kinds = kinds
        self._member = Member(uuid.uuid4().hex, takes_jobs, gpu, cores)
        self._takes_jobs = takes_jobs
        self._chooser = Chooser(library, kinds, self._member)
        self._helping = Helping(library, chunk_functions, self._member.cores)
        self._held: dict[str, _Held] = {}
        self._changed = threading.Condition()
        self._stopping, self._stopped = threading.Event(), threading.Event()
        self._beating = threading.Lock()
        self._beaten_at = time.monotonic()
        self._doubts_silence_until = self._sweep_due = 0.0
        # By job, an error that the database has not yet taken, as when the disk is full.
        self.unrecorded: dict[str, TexsenseError] = {}

    @property
    def id(self) -> str:
        return self._member.id

    def __enter__(self) -> Self:
        self._library.check_store()
        system.configure(self._library, self.id)

        @DBOS.workflow(name=system.JOB_WORKFLOW, max_recovery_attempts=None)
        def run_job(job_id: str) -> None:
            self._run(job_id)

        @DBOS.workflow(name=system.CHUNK_WORKFLOW)
        def run_chunk(*chunk: Any) -> list[Any] | None:
            return self._helping.run_chunk(*chunk)

        self._workflow = run_job
        DBOS.listen_queues([self.id])
        DBOS.launch()
        self._beat()
        self._open_queue()
        _repeat(self._beat, _HEARTBEAT_SECONDS, until=self._stopped)
        _repeat(self._tidy, _HEARTBEAT_SECONDS, until=self._stopping)
        if self._takes_jobs:
            _repeat(self._take_suitable, _POLL_SECONDS, until=self._stopping)
        return self

    def __exit__(self, *_exception: object) -> None:
        """Jobs stop at their next report, and the next worker resumes them at once."""
        with self._changed:
            self._stopping.set()
            self._member = replace(self._member, takes_jobs=False)
            self._helping.close()
            self._changed.wait_for(
                lambda: all(held.due < math.inf for held in self._held.values()),
                _STOP_SECONDS if self._takes_jobs else None,  # a worker ends its process anyway
            )
        with self._beating, suppress(*DATABASE_FAILURES):
            self._stopped.set()
            release_all(self._library, self.id)
            presence.leave(self._library, self.id)
            system.sweep(self._library)
        DBOS.destroy(destroy_registry=True)

    def take(self, job: Job) -> None:
        """Starts or resumes the job, unless it runs here already or another executor has it."""
        with self._changed:
            if self._stopping.is_set() or job.kind in self._busy_with():
                return
            self._held[job.id] = _Held(job.kind, time.monotonic() + SILENCE_MEANS_DEAD_SECONDS)
        try:
            if claim(self._library, job, self.id):
                self._start(system.workflow_id(job.id), job.id)
                return
        except Exception as error:
            if not (is_outage(error) or self._stopping.is_set()):
                failure = explained(error)
                update_job(self._library, job.id, status="failed", error=failure.describe())
        self._let_go(job.id)

    def _start(self, workflow_id: str, job_id: str) -> None:
        earlier = DBOS.get_workflow_status(workflow_id)
        if earlier and earlier.status not in ("SUCCESS", "ERROR"):
            DBOS.resume_workflow(workflow_id, queue_name=self.id)  # and fences its last owner out
            DBOS.wake_queue(self.id)
            return
        if earlier:
            DBOS.delete_workflow(workflow_id)
        with SetWorkflowID(workflow_id):
            DBOS.start_workflow(self._workflow, job_id)

    def _run(self, job_id: str) -> None:
        with self._changed:
            held = self._held.get(job_id)
            if held is None or held.due == math.inf or self._stopping.is_set():
                raise Interrupted
            held.due = math.inf
        context = JobContext(self._library, job_id, self.id, self._stopping)
        try:
            job = get_job(self._library, job_id)
            context.update(status="running")
            _require_runnable(job)
            self._end(context, self._kinds[job.kind].run(self._library, context, **job.params))
        except JobCancelled:
            pass
        except Exception as error:
            if is_outage(error) or self._stopping.is_set():
                raise interruption(error) from error
            self._end(context, error)
        finally:
            self._let_go(job_id)

    def _end(self, context: JobContext, outcome: dict[str, Any] | Exception) -> None:
        """Keeps trying, so that no job is left running under a worker that lives."""
        error = explained(outcome) if isinstance(outcome, Exception) else None
        values = {"error": error.describe()} if error else {"result": outcome}
        while True:
            try:
                with suppress(JobCancelled):
                    context.update(status="failed" if error else "done", **values)
            except DATABASE_FAILURES as failure:
                if not is_outage(failure):
                    self.unrecorded[context.id] = error or explained(failure)
                if self._stopping.wait(_HEARTBEAT_SECONDS):
                    raise Interrupted from failure
            else:
                self.unrecorded.pop(context.id, None)
                return

    def _let_go(self, job_id: str) -> None:
        with self._changed:
            self._held.pop(job_id, None)
            self._changed.notify_all()

    def _busy_with(self) -> set[str]:
        with self._changed:
            return {held.kind for held in self._held.values() if held.due > time.monotonic()}

    def _take_suitable(self) -> None:
        if not unfinished_ids(self._library) - self._held.keys():
            return
        DBOS.wake_queue(self.id)
        for job in self._chooser.suitable(busy_with=self._busy_with()):
            now = time.monotonic()
            in_doubt = now < self._doubts_silence_until or self._has_missed_beats(now)
            if job.executor_id in (None, self.id) or not in_doubt:
                self.take(job)

    def _beat(self) -> None:
        with self._beating:
            if self._stopped.is_set():
                return
            presence.beat(self._library, self._member)
            now = time.monotonic()
            if self._has_missed_beats(now):
                # If the database was away, the others could not beat either. If this process
                # was, they have swept its queue.
                self._doubts_silence_until = now + SILENCE_MEANS_DEAD_SECONDS
                self._sweep_due = 0
            self._beaten_at = now

    def _has_missed_beats(self, now: float) -> bool:
        return now - self._beaten_at > SILENCE_MEANS_DEAD_SECONDS / 2

    def _tidy(self) -> None:
        self._helping.tidy()
        if time.monotonic() >= self._sweep_due:
            self._sweep_due = time.monotonic() + _SWEEP_SECONDS
            self._open_queue()
            system.sweep(self._library)

    def _open_queue(self) -> None:
        DBOS.register_queue(self.id, polling_interval_sec=_QUEUE_POLL_SECONDS)


def _require_runnable(job: Job) -> None:
    if job.fruitless_starts >= _MOST_FRUITLESS_STARTS:
        raise TexsenseError(
            f"The worker died {_MOST_FRUITLESS_STARTS} times at the same point of this job.",
            mend="Check that the machine has enough memory, then start the job again.",
        )
    require_seen(job.places)


def _repeat(work: Callable[[], None], seconds: float, *, until: threading.Event) -> None:
    def keep_at_it() -> None:
        pause = seconds
        while not until.wait(pause):
            pause = max(seconds, _HEARTBEAT_SECONDS)
            try:
                with suppress(Interrupted):
                    work()
                pause = seconds
            except DATABASE_FAILURES as error:
                logger.warning("The database is out of reach: %s", first_line(error))
            except Exception:
                if not until.is_set():
                    logger.exception("A worker's routine failed, and will be tried again")

    threading.Thread(target=keep_at_it, daemon=True).start()
