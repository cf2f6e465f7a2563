"""Training that is under way or has failed, as those who may classify get to see it."""

from typing import Any, Literal

from pydantic import BaseModel

from texsense.errors import TexsenseError
from texsense.runtime.jobs.records import Job, list_jobs
from texsense.runtime.library import Library


class Attempt(BaseModel):
    name: str
    status: Literal["queued", "running", "failed"]
    stage: str
    done: int
    total: int | None
    error: dict[str, Any] | None


def list_attempts(library: Library, trained: set[str], *, for_owner: bool) -> list[Attempt]:
    """A failure is listed while it is the latest attempt at a name that has no model."""
    attempts: dict[str, Attempt] = {}
    seen = set(trained)
    for job in list_jobs(library, kind="train"):
        name = job.params["name"]
        if not job.finished or (job.status == "failed" and name not in seen):
            error = job.error if for_owner else _public_error(job)
            attempts[name] = Attempt(**job.model_dump() | {"name": name, "error": error})
        seen.add(name)
    return list(attempts.values())


def _public_error(job: Job) -> dict[str, Any] | None:
    """Fixed words, since the job's own can name the server's files."""
    if job.error is None:
        return None
    if job.error["field"] == "weights" and "weights_key" not in job.params:
        return TexsenseError(
            "The backbone's weights could not be downloaded.",
            field="weights",
            mend="Train again when the model hub can be reached.",
        ).describe()
    return TexsenseError("Training failed.", mend="Sign in to see why.").describe()
