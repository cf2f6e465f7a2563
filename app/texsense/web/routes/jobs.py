from texsense.runtime.jobs import records
from texsense.runtime.jobs.records import Job
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.routing import guarded_router

router = guarded_router(Access.OWNER, tag="Jobs")
routers = [router]


@router.get("/jobs")
def list_jobs(library: CurrentLibrary) -> Items[Job]:
    """The latest 50 jobs, newest first."""
    return Items(items=records.list_jobs(library))


@router.get("/jobs/{id}")
def get_job(library: CurrentLibrary, id: str) -> Job:
    """A job's progress and, once it has ended, its result or error."""
    return records.get_job(library, id)


@router.post("/jobs/{id}/cancel")
def cancel_job(library: CurrentLibrary, id: str) -> Job:
    """Stops a job. What it has already stored stays."""
    return records.cancel_job(library, id)
