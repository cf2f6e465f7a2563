"""What a job's function gets to report progress and keep its place."""

import threading
import time
from collections.abc import Callable
from typing import Any

lazy from dbos import DBOS

from texsense.runtime.failures import is_outage
from texsense.runtime.jobs.endings import Interrupted, JobCancelled, interruption
from texsense.runtime.jobs.records import get_job, note_headway, update_job
from texsense.runtime.library import Library
from texsense.runtime.tables import jobs

_SECONDS_BETWEEN_REPORTS = 0.2


class JobContext:
    def __init__(
        self, library: Library, job_id: str, executor_id: str, stopping: threading.Event
    ) -> None:
        self.id = job_id
        self._library = library
        self._is_ours = jobs.c.executor_id == executor_id
        self._stopping = stopping
        self._stage = ""
        self._reported_at = 0.0

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        """Cheap enough to call for every item. Raises when the job should stop."""
        if self._stopping.is_set():
            raise Interrupted
        now = time.monotonic()
        recent = now - self._reported_at < _SECONDS_BETWEEN_REPORTS
        if recent and stage == self._stage and done != total:
            return
        self._stage, self._reported_at = stage, now
        self.update(stage=stage, done=done, total=total)

    def update(self, **values: Any) -> None:
        """An executor that was taken for dead learns here that the job is no longer its own."""
        if not update_job(self._library, self.id, self._is_ours, **values):
            cancelled = get_job(self._library, self.id).status == "cancelled"
            raise JobCancelled if cancelled else Interrupted

    def step[T](self, work: Callable[[], T]) -> T:
        """Runs `work` and keeps its JSON result, which a resumed job gets without running it.

        A crash can come between the two, so `work` must be safe to repeat.
        """

        def run() -> T:
            try:
                result = work()
                note_headway(self._library, self.id)
            except Exception as error:
                if is_outage(error) or self._stopping.is_set():
                    raise interruption(error) from error
                raise
            return result

        return DBOS.run_step({"name": "step"}, run)
