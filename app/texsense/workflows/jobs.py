"""Every kind of job, and how a command waits for one."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from texsense.errors import TexsenseError
from texsense.runtime.jobs.executor import Executor, JobFunction
from texsense.runtime.jobs.queue import enqueue, worker_is_up
from texsense.runtime.jobs.records import Job, JobRequest, cancel_job, create_job, get_job
from texsense.runtime.library import Library
from texsense.workflows import (
    benchmarking,
    demo,
    estimating,
    evaluating,
    importing,
    indexing,
    labelling,
    training,
)

JOB_FUNCTIONS: dict[str, JobFunction] = {
    "import": importing.run_import,
    "rescan": importing.run_rescan,
    "estimate": estimating.run_estimate,
    "index": indexing.run_index,
    "demo": demo.run_demo,
    "train": training.run_training,
    "label": labelling.run_labelling,
    "benchmark": benchmarking.run_benchmark,
    "evaluate": evaluating.run_evaluation,
}

_POLL_SECONDS = 0.05


def run_to_end(
    library: Library, request: JobRequest, on_progress: Callable[[Job], None]
) -> dict[str, Any]:
    """A worker runs the job if one is up, and this process otherwise. Ctrl-C cancels it."""
    with ExitStack() as stack:
        runs_here = not worker_is_up(library)
        if runs_here:
            executor = stack.enter_context(Executor(library, JOB_FUNCTIONS, takes_jobs=False))
        interrupted = stack.enter_context(_noting_ctrl_c())
        job = create_job(library, request)
        if runs_here:
            executor.start(job)
        else:
            enqueue(library, job)
        while not (job := get_job(library, job.id)).finished:
            on_progress(job)
            if not runs_here and not worker_is_up(library):  # it stopped, so stand in for it
                stack.enter_context(Executor(library, JOB_FUNCTIONS, takes_jobs=True))
                runs_here = True
            time.sleep(_POLL_SECONDS)
            if interrupted:
                cancel_job(library, job.id)
                raise KeyboardInterrupt
    if job.error is not None:
        raise TexsenseError.from_description(job.error)
    if job.result is None:
        raise TexsenseError("The job was cancelled.")
    return job.result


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
