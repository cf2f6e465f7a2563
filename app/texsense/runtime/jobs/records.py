"""Jobs as users see them: a row with a status, progress, and a result or an error."""

import time
import uuid
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from texsense.errors import NotFound
from texsense.runtime.library import Library
from texsense.runtime.tables import jobs

UNFINISHED = ("queued", "running")


class JobRequest(BaseModel):
    kind: str
    title: str
    params: dict[str, Any]


class Job(JobRequest):
    id: str
    params: dict[str, Any] = Field(exclude=True)
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    stage: str
    done: int
    total: int | None
    result: dict[str, Any] | None
    error: dict[str, Any] | None
    created_at: datetime
    fruitless_starts: int = Field(exclude=True)

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED


def create_job(library: Library, request: JobRequest) -> Job:
    row = request.model_dump(mode="json") | {
        "id": uuid.uuid4().hex,
        "status": "queued",
        "stage": "Waiting",
        "done": 0,
        "fruitless_starts": 0,
        "created_at": time.time(),
    }
    with library.database.write() as connection:
        return _job(connection.execute(sa.insert(jobs).values(row).returning(jobs)).one())


def get_job(library: Library, job_id: str) -> Job:
    with library.database.read() as connection:
        row = connection.execute(sa.select(jobs).where(jobs.c.id == job_id)).first()
    if row is None:
        raise NotFound(f"There is no job {job_id!r}.", field="id", mend="GET /jobs lists them.")
    return _job(row)


def list_jobs(
    library: Library, *, kind: str | None = None, unfinished: bool = False, limit: int = 50
) -> list[Job]:
    """Newest first."""
    query = sa.select(jobs).order_by(jobs.c.created_at.desc()).limit(limit)
    if kind is not None:
        query = query.where(jobs.c.kind == kind)
    if unfinished:
        query = query.where(jobs.c.status.in_(UNFINISHED))
    with library.database.read() as connection:
        return [_job(row) for row in connection.execute(query)]


def update_job(library: Library, job_id: str, **values: Any) -> bool:
    """False if the job has ended, which is how a running one learns that it was cancelled."""
    update = sa.update(jobs).where(jobs.c.id == job_id, jobs.c.status.in_(UNFINISHED))
    with library.database.write() as connection:
        return connection.execute(update.values(values)).rowcount > 0


def cancel_job(library: Library, job_id: str) -> Job:
    update_job(library, job_id, status="cancelled")
    return get_job(library, job_id)


def _job(row: sa.Row[Any]) -> Job:
    return Job(**{**row._mapping, "created_at": datetime.fromtimestamp(row.created_at, UTC)})
