"""What a job's function gets to report progress and keep its place."""

import time
from collections.abc import Callable
from typing import TypeVar

from texsense.runtime.jobs.records import update_job
from texsense.runtime.library import Library

T = TypeVar("T")

_SECONDS_BETWEEN_REPORTS = 0.2


class JobCancelled(Exception):
    pass


class JobContext:
    def __init__(self, library: Library, job_id: str) -> None:
        self.id = job_id
        self._library = library
        self._stage = ""
        self._reported_at = 0.0

    def progress(self, stage: str, done: int = 0, total: int | None = None) -> None:
        """Cheap enough to call for every item. Raises JobCancelled when the job should stop."""
        now = time.monotonic()
        recent = now - self._reported_at < _SECONDS_BETWEEN_REPORTS
        if recent and stage == self._stage and done != total:
            return
        self._stage, self._reported_at = stage, now
        if not update_job(self._library, self.id, stage=stage, done=done, total=total):
            raise JobCancelled

    def step(self, work: Callable[[], T]) -> T:
        """Runs `work` and keeps its JSON result, which a resumed job gets without running it.

        A crash can come between the two, so `work` must be safe to repeat.
        """
        from dbos import DBOS

        def run() -> T:
            result = work()
            update_job(self._library, self.id, fruitless_starts=0)
            return result

        return DBOS.run_step({"name": "step"}, run)
