"""Jobs as users see them: a row with a status, progress, and a result or an error."""

import uuid
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from texsense.errors import NotFound
from texsense.runtime.jobs.places import Place
from texsense.runtime.jobs.presence import now
from texsense.runtime.library import Library
from texsense.runtime.tables import jobs

UNFINISHED = ("queued", "running")
_UNFINISHED_IDS = sa.select(jobs.c.id).where(jobs.c.status.in_(UNFINISHED))


class JobRequest(BaseModel):
    kind: str
    title: str
    params: dict[str, Any]
    # The paths in `params`, which whoever runs the job must see.
    places: list[Place] = []


class Job(JobRequest):
    id: str
    params: dict[str, Any] = Field(exclude=True)
    places: list[Place] = Field(default=[], exclude=True)
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    stage: str
    done: int
    total: int | None
    result: dict[str, Any] | None
    error: dict[str, Any] | None
    created_at: datetime
    fruitless_starts: int = Field(default=0, exclude=True)
    executor_id: str | None = Field(default=None, exclude=True)
    declined_by: list[str] = Field(default=[], exclude=True)
    attended: bool = Field(default=False, exclude=True)
    careful: bool = Field(default=False, exclude=True)

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED


def create_job(library: Library, request: JobRequest, **columns: Any) -> Job:
    with library.database.write() as connection:
        return insert_job(library, connection, request, **columns)


def insert_job(
    library: Library, connection: sa.Connection, request: JobRequest, **columns: Any
) -> Job:
    row = request.model_dump(mode="json") | {
        "id": uuid.uuid4().hex,
        "status": "queued",
        "stage": "Waiting",
        "done": 0,
        "fruitless_starts": 0,
        "created_at": now(library),
    }
    return _job(connection.execute(sa.insert(jobs).values(row | columns).returning(jobs)).one())


def find_jobs(library: Library, query: sa.Select[*tuple[Any, ...]]) -> list[Job]:
    with library.database.glance() as connection:
        return [_job(row) for row in connection.execute(query)]


def get_job(library: Library, job_id: str) -> Job:
    for job in find_jobs(library, sa.select(jobs).where(jobs.c.id == job_id)):
        return job
    raise NotFound(f"There is no job {job_id!r}.", field="id", mend="GET /jobs lists them.")


def list_jobs(
    library: Library, *, kind: str | None = None, unfinished: bool = False, limit: int = 50
) -> list[Job]:
    """Newest first."""
    query = sa.select(jobs).order_by(jobs.c.created_at.desc()).limit(limit)
    if kind is not None:
        query = query.where(jobs.c.kind == kind)
    if unfinished:
        query = query.where(jobs.c.status.in_(UNFINISHED))
    return find_jobs(library, query)


def unfinished_ids(library: Library) -> set[str]:
    with library.database.glance() as connection:
        return set(connection.scalars(_UNFINISHED_IDS))


def update_job(
    library: Library, job_id: str, *only_if: sa.ColumnElement[bool], **values: Any
) -> bool:
    """False if the job has ended, which is how a running one learns that it was cancelled."""
    update = sa.update(jobs).where(jobs.c.id == job_id, jobs.c.status.in_(UNFINISHED), *only_if)
    # In no transaction, so that a process that is frozen halfway holds no lock.
    with library.database.glance() as connection:
        return connection.execute(update.values(values)).rowcount > 0


def note_headway(library: Library, job_id: str) -> None:
    """Something was stored that a restart would not do again, so earlier deaths don't count."""
    update_job(library, job_id, jobs.c.fruitless_starts > 0, fruitless_starts=0)


def cancel_job(library: Library, job_id: str) -> Job:
    update_job(library, job_id, status="cancelled")
    return get_job(library, job_id)


def _job(row: sa.Row[*tuple[Any, ...]]) -> Job:
    return Job(**{**row._mapping, "created_at": datetime.fromtimestamp(row.created_at, UTC)})
