"""Keeps what a job found. `kind` is "evaluation" or "benchmark"."""

import time
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from texsense.catalog.browse import MAX_ID
from texsense.errors import NotFound
from texsense.evaluation.tables import results
from texsense.runtime.database import insert_or_ignore
from texsense.runtime.library import Library


class ResultItem(BaseModel):
    id: int
    title: str
    created_at: datetime


class StoredResult(ResultItem):
    body: dict[str, Any]


def save_result(library: Library, job_id: str, kind: str, title: str, body: dict[str, Any]) -> int:
    """The result's id. A job that saves twice keeps its first."""
    row = {"job_id": job_id, "kind": kind, "title": title, "body": body, "created_at": time.time()}
    with library.database.write() as connection:
        connection.execute(insert_or_ignore(connection, results).values(row))
        return int(connection.execute(sa.select(results.c.id).filter_by(job_id=job_id)).one().id)


def result_of_job(library: Library, job_id: str) -> StoredResult | None:
    return _find(library, job_id=job_id)


def get_result(library: Library, kind: str, result_id: int) -> StoredResult:
    if 0 < result_id <= MAX_ID and (found := _find(library, kind=kind, id=result_id)):
        return found
    raise NotFound(f"There is no {kind} {result_id}.", field="id", mend=f"List the {kind}s.")


def list_results(library: Library, kind: str) -> list[ResultItem]:
    """Newest first."""
    query = sa.select(*results.c["id", "title", "created_at"]).filter_by(kind=kind)
    with library.database.read() as connection:
        rows = connection.execute(query.order_by(results.c.id.desc()))
        return [ResultItem(**row._mapping) for row in rows]


def delete_result(library: Library, kind: str, result_id: int) -> None:
    get_result(library, kind, result_id)
    with library.database.write() as connection:
        connection.execute(sa.delete(results).filter_by(id=result_id))


def _find(library: Library, **wanted: Any) -> StoredResult | None:
    with library.database.read() as connection:
        row = connection.execute(sa.select(results).filter_by(**wanted)).first()
    return StoredResult(**row._mapping) if row else None
