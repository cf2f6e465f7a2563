"""Which executor takes which job."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from texsense.runtime.jobs.presence import Member, is_heard, live_workers
from texsense.runtime.jobs.records import UNFINISHED, Job, find_jobs, update_job
from texsense.runtime.library import Library
from texsense.runtime.tables import executors, jobs

# How long a job that no worker sees the files of is left to its command, or to a worker that
# is restarting.
GRACE_SECONDS = 30.0


@dataclass(frozen=True)
class JobKind:
    # Called as run(library, context, **params); returns the job's result.
    run: Callable[..., dict[str, Any]]
    uses_model: bool = False
    # The linked folders that it reads. It can do without, and then reports them as out of reach.
    folders: Callable[[Library, dict[str, Any]], Iterable[str]] = lambda library, params: ()


def claim(library: Library, job: Job, executor_id: str) -> bool:
    """Of several executors that try at once, one succeeds."""
    values: dict[str, Any] = {"executor_id": executor_id, "status": "running", "declined_by": []}
    if job.executor_id not in (None, executor_id):  # one that stops in good order lets go first
        values |= {"fruitless_starts": jobs.c.fruitless_starts + 1, "careful": True}
    as_it_was = jobs.c.executor_id == job.executor_id
    return update_job(library, job.id, as_it_was, _is_free(library, executor_id), **values)


def release_all(library: Library, executor_id: str) -> None:
    own = sa.update(jobs).where(jobs.c.executor_id == executor_id, jobs.c.status.in_(UNFINISHED))
    with library.database.glance() as connection:
        connection.execute(own.values(executor_id=None))


def is_declined_by_all(job: Job, workers: Iterable[Member]) -> bool:
    return all(worker.id in job.declined_by for worker in workers)


class Chooser:
    """A worker takes one job of each kind at a time, so a long training holds up no import."""

    def __init__(self, library: Library, kinds: Mapping[str, JobKind], worker: Member) -> None:
        self._library, self._kinds, self._worker = library, kinds, worker
        self._unwanted_since: dict[str, float] = {}

    def suitable(self, *, busy_with: Collection[str]) -> Iterator[Job]:
        """Jobs that wait, or whose executor is silent, oldest first."""
        query = sa.select(jobs).where(
            jobs.c.status.in_(UNFINISHED),
            jobs.c.kind.in_(self._kinds.keys() - busy_with),
            _is_free(self._library, self._worker.id),
        )
        free = find_jobs(self._library, query.order_by(jobs.c.created_at).limit(100))
        since = self._unwanted_since
        self._unwanted_since = {job.id: since[job.id] for job in free if job.id in since}
        return filter(self._suits, free)

    def _suits(self, job: Job) -> bool:
        kind, worker = self._kinds[job.kind], self._worker
        if job.executor_id == worker.id:
            return True
        workers = live_workers(self._library)
        folders = map(Path, kind.folders(self._library, job.params))
        sees_places = all(place.is_seen() for place in job.places)
        if sees_places and all(folder.is_dir() for folder in folders):
            better = [each for each in workers if each.gpu and kind.uses_model and not worker.gpu]
            return is_declined_by_all(job, better)
        if worker.id not in job.declined_by:  # one that another's write loses is noted again
            update_job(self._library, job.id, declined_by=[*job.declined_by, worker.id])
            return False
        if not is_declined_by_all(job, workers):
            return False
        since = self._unwanted_since.setdefault(job.id, time.monotonic())
        grace = 0 if sees_places and not job.attended else GRACE_SECONDS
        return time.monotonic() - since >= grace


def _is_free(library: Library, executor_id: str) -> sa.ColumnElement[bool]:
    others = (executors.c.id == jobs.c.executor_id) & (executors.c.id != executor_id)
    return ~sa.exists().where(others, is_heard(library))
