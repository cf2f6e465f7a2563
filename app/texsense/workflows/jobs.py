"""How a command waits for its job, and runs it when no worker can."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from texsense.errors import TexsenseError
from texsense.runtime.failures import is_outage
from texsense.runtime.jobs.claiming import is_declined_by_all
from texsense.runtime.jobs.executor import Executor
from texsense.runtime.jobs.presence import roll_call
from texsense.runtime.jobs.queue import worker_is_up
from texsense.runtime.jobs.records import (
    Job,
    JobRequest,
    cancel_job,
    create_job,
    get_job,
    list_jobs,
)
from texsense.runtime.library import Library
from texsense.workflows.job_kinds import new_executor

_POLL_SECONDS = 0.05
_LOOK_SECONDS = 0.5
# Workers fall silent while the database is away, and need a moment once it is back.
_SECONDS_TO_RETURN = 5.0
_LONGEST_OUTAGE_SECONDS = 120.0


def run_to_end(
    library: Library, request: JobRequest, on_progress: Callable[[Job], None]
) -> dict[str, Any]:
    """A worker runs the job if one is up and sees its files, else this process. Ctrl-C cancels."""
    with ExitStack() as stack:
        stand_in = _StandIn(library, stack.enter_context(ExitStack()))
        if not worker_is_up(library):
            stand_in.get_ready()
        interrupted = stack.enter_context(_noting_ctrl_c())
        job = create_job(library, request, attended=True, careful=_was_left(library, request))
        heard_at = time.monotonic()
        while not job.finished:
            on_progress(job)
            try:
                stand_in.step_in_if_needed(job)
                time.sleep(_POLL_SECONDS)
                job, heard_at = get_job(library, job.id), time.monotonic()
            except Exception as error:
                if not is_outage(error) or time.monotonic() - heard_at > _LONGEST_OUTAGE_SECONDS:
                    raise
                stand_in.hold_back()
                time.sleep(_LOOK_SECONDS)
            if interrupted:
                cancel_job(library, job.id)
                raise KeyboardInterrupt
    if job.error is not None:
        raise TexsenseError.from_description(job.error)
    if job.result is None:
        raise TexsenseError("The job was cancelled.")
    return job.result


def _was_left(library: Library, request: JobRequest) -> bool:
    """The same command may have died of one of its files, and would again."""
    unfinished = list_jobs(library, kind=request.kind, unfinished=True)
    params = request.model_dump(mode="json")["params"]
    return any(job.params == params and job.attended and job.executor_id for job in unfinished)


class _StandIn:
    def __init__(self, library: Library, stack: ExitStack) -> None:
        self._library, self._stack = library, stack
        self._executor: Executor | None = None
        self._next_look = 0.0

    def get_ready(self) -> Executor:
        self._executor = self._executor or self._stack.enter_context(
            new_executor(self._library, takes_jobs=False)
        )
        return self._executor

    def hold_back(self) -> None:
        self._next_look = time.monotonic() + _SECONDS_TO_RETURN

    def step_in_if_needed(self, job: Job) -> None:
        if self._executor and (error := self._executor.unrecorded.get(job.id)):
            raise error
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _LOOK_SECONDS
        living, _ = roll_call(self._library)
        is_ours = self._executor is not None and job.executor_id == self._executor.id
        workers = [each for each in living.values() if each.takes_jobs]
        if is_ours or (job.executor_id not in living and is_declined_by_all(job, workers)):
            self.get_ready().take(job)


@contextmanager
def _noting_ctrl_c() -> Iterator[list[int]]:
    """An interrupt inside the database driver turns into another error. A second one is let by."""
    noted: list[int] = []

    def note(number: int, _frame: object) -> None:
        noted.append(number)
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield noted
    finally:
        signal.signal(signal.SIGINT, usual)
