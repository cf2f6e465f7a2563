"""Spreads a job's items in chunks over this machine's cores and the other workers.

The job's own process deals the chunks out and deals again what doesn't come back, so each result
reaches the job once and in order, whoever made it.
"""

import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextvars import Context
from dataclasses import dataclass
from itertools import islice
from typing import Any

import sqlalchemy as sa

from texsense.runtime.jobs.lanes import Lanes, Task
from texsense.runtime.jobs.presence import Member, live_workers, roll_call
from texsense.runtime.jobs.records import Job, find_jobs, update_job
from texsense.runtime.library import Library
from texsense.runtime.tables import jobs
lazy from texsense.runtime.jobs.helping import collect_chunks, send_chunk

# From here on, a process for each core repays the second that it takes to start.
LARGE = 400

_LOOK_SECONDS = 0.2
# For a worker that lives, but never answers.
_PATIENCE_SECONDS = 900.0
# Results wait for the earliest chunk in memory: at most this many times what is under way.
_LOOKAHEAD = 8


def fan_out(
    library: Library,
    job_id: str,
    task: Task,
    items: Iterable[Any],
    *,
    count: int,
    cores: int,
    on_progress: Callable[[int], None],
) -> Generator[Any]:
    """Each item's result in order, or None for an item that crashes the process that takes it.

    `on_progress` gets the number done, also while nothing comes, and raises to stop the work.
    Close the generator when leaving it early.
    """
    fan = _Fan(library, job_id, task, items, count, cores)
    done = 0
    try:
        while done < count:
            on_progress(done)
            for result in fan.advance():
                done += 1
                yield result
        if count:
            on_progress(done)
    finally:
        fan.close()


def gains_from_chunks(library: Library, job_id: str) -> bool:
    """For work that one process does best in a single pass."""
    job = _claimed(library, job_id)
    return job is not None and (
        job.careful or any(worker.id != job.executor_id for worker in live_workers(library))
    )


def _claimed(library: Library, job_id: str) -> Job | None:
    """None when a job's function was simply called, with no executor."""
    query = sa.select(jobs).where(jobs.c.id == job_id, jobs.c.executor_id.is_not(None))
    return next(iter(find_jobs(library, query)), None)


def _as_no_step(work: Callable[[], None]) -> None:
    """DBOS would record its client's calls as steps, which differ each time that a job runs."""
    Context().run(work)


@dataclass
class _Chunk:
    items: list[Any]
    # Who has it. None until it is dealt, and again when it is taken back.
    worker: str | None = None
    here: Future[list[Any]] | None = None
    sent_as: str | None = None
    sent_at: float = 0.0
    results: list[Any] | None = None


class _Fan:
    def __init__(
        self,
        library: Library,
        job_id: str,
        task: Task,
        items: Iterable[Any],
        count: int,
        cores: int,
    ) -> None:
        self._library, self._job_id, self._task = library, job_id, task
        self._items, self._undealt = iter(items), count
        self._large = count >= LARGE
        job = _claimed(library, job_id)
        self._is_alone = job is None
        self._careful = bool(job and job.careful)
        self._self = Member((job and job.executor_id) or "", False, False, cores)
        self._lanes = self._new_lanes()
        self._workers = [self._self]
        self._unfit: set[str] = set()
        self._chunks: deque[_Chunk] = deque()
        self._looked_at = -_LOOK_SECONDS

    def advance(self) -> list[Any]:
        """The next chunk's results, or after a short wait none."""
        if not self._is_alone and time.monotonic() - self._looked_at >= _LOOK_SECONDS:
            _as_no_step(self._look_around)
            self._looked_at = time.monotonic()
        for chunk in self._chunks:
            if chunk.here and chunk.here.done():
                chunk.results, chunk.here, chunk.worker = chunk.here.result(), None, None
        _as_no_step(self._deal)
        if (results := self._chunks[0].results) is not None:
            self._chunks.popleft()
            return results
        if running := [chunk.here for chunk in self._chunks if chunk.here]:
            wait(running, _LOOK_SECONDS, FIRST_COMPLETED)
        else:
            time.sleep(_LOOK_SECONDS / 2)
        return []

    def close(self) -> None:
        self._lanes.close()

    def _deal(self) -> None:
        """Each worker holds a few chunks, so the quick get more, and none waits for the next."""
        lanes = {worker.id: self._task.lanes_on(worker.cores) for worker in self._workers}
        held = Counter(chunk.worker for chunk in self._chunks)
        returned = [each for each in self._chunks if each.results is None and each.worker is None]
        while True:
            worker = min(lanes, key=lambda key: held[key] / lanes[key])
            if held[worker] > 2 * lanes[worker]:
                return
            if returned:
                chunk = returned.pop(0)
            elif self._undealt and len(self._chunks) < _LOOKAHEAD * 3 * sum(lanes.values()):
                chunk = self._cut(sum(lanes.values()))
            else:
                return
            held[worker] += 1
            self._give(chunk, worker)

    def _cut(self, lanes: int) -> _Chunk:
        """Chunks shrink toward the end, so that all lanes finish together."""
        size = self._task.size
        if not self._task.threaded:
            size = max(1, min(size, self._undealt // (2 * lanes)))
        chunk = _Chunk(list(islice(self._items, size)))
        assert chunk.items, "fewer items than were counted"
        self._undealt -= len(chunk.items)
        self._chunks.append(chunk)
        return chunk

    def _give(self, chunk: _Chunk, worker: str) -> None:
        chunk.worker = worker
        if worker == self._self.id:
            chunk.here = self._lanes.submit(chunk.items)
            return
        chunk.sent_at = time.monotonic()
        chunk.sent_as = send_chunk(
            self._library, worker, self._job_id, self._task, chunk.items, large=self._large
        )

    def _look_around(self) -> None:
        living, dead = roll_call(self._library)
        if away := {chunk.sent_as: chunk for chunk in self._chunks if chunk.sent_as}:
            answers = collect_chunks(self._library, list(away))
            for sent_as, chunk in away.items():
                assert chunk.worker
                chunk.results = answers.get(sent_as)
                overdue = time.monotonic() - chunk.sent_at > _PATIENCE_SECONDS
                if chunk.results is None:
                    if sent_as in answers or overdue:
                        self._unfit.add(chunk.worker)
                    elif chunk.worker in living:
                        continue
                    elif chunk.worker in dead:
                        self._take_care()
                chunk.worker = chunk.sent_as = None
        others = [each for each in living.values() if each.takes_jobs and each.id != self._self.id]
        workers = [living.get(self._self.id, self._self)]
        workers += (each for each in others if each.id not in self._unfit)
        with_gpu = [each for each in workers if each.gpu and self._task.uses_model]
        self._workers = with_gpu or workers

    def _take_care(self) -> None:
        """A file may have killed that worker, and would kill the next."""
        if self._careful:
            return
        self._careful = True
        update_job(self._library, self._job_id, careful=True)
        self._lanes.close()
        self._lanes = self._new_lanes()
        for chunk in self._chunks:
            if chunk.here:
                chunk.here = chunk.worker = None

    def _new_lanes(self) -> Lanes:
        large = self._large and not self._is_alone
        return Lanes(
            self._library, self._task, cores=self._self.cores, large=large, careful=self._careful
        )
