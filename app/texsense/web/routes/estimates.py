import asyncio
from typing import Annotated

from fastapi import Query, Request, UploadFile
from pydantic import BaseModel, StrictFloat

from texsense.classifiers.backlog import MAX_REQUEST_MB
from texsense.estimates.dropped import ImageEstimates
from texsense.estimates.suggestions import Suggestions, suggest_textures
from texsense.estimates.trust import Trust, describe_trust
from texsense.ratings.corrections import Corrections, correct_texture
from texsense.ratings.groups import ALL
from texsense.runtime.jobs.queue import submit
from texsense.runtime.jobs.records import Job
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Worker
from texsense.web.routes.search import check_may_see
from texsense.web.routing import guarded_router
from texsense.workflows.estimating import refit_request

searching = guarded_router(Access.SEARCH, tag="Estimates", max_body_mb=MAX_REQUEST_MB)
owning = guarded_router(Access.OWNER, tag="Estimates")
routers = [searching, owning]


class NewCorrections(BaseModel, extra="forbid"):
    person: str = "me"
    values: dict[str, StrictFloat | None]


@searching.post("/estimates")
async def estimate_image(
    request: Request, worker: Worker, file: UploadFile, group: str = ALL
) -> ImageEstimates:
    """An image's values, estimated as a texture's are. The image is not stored."""
    check_may_see(request, group)
    async with request.app.state.dropped_images.take():
        call = worker.call("estimate", await file.read(), group)
        answer: ImageEstimates = await asyncio.wrap_future(call)
    return answer


@searching.get("/estimates/trust")
def trust(request: Request, library: CurrentLibrary, group: str = ALL) -> Trust:
    """How well each attribute's estimates match the group's ratings, in cross-validation."""
    check_may_see(request, group)
    return describe_trust(library, group)


@owning.post("/estimates/refit", status_code=202)
def refit(library: CurrentLibrary, group: str | None = None) -> Job:
    """Learns from the ratings again. That also happens by itself whenever they change."""
    return submit(library, refit_request(library, group))


@owning.put("/textures/{id}/corrections")
def correct(library: CurrentLibrary, id: int, corrections: NewCorrections) -> Corrections:
    """Sets one person's own values, in a group outside `all`. A null withdraws one."""
    return correct_texture(library, id, corrections.person, corrections.values)


@owning.get("/suggestions")
def suggestions(
    library: CurrentLibrary,
    group: str = ALL,
    count: int = 20,
    collection: str | None = None,
    attribute: Annotated[str | None, Query(description="Count only ratings of this.")] = None,
) -> Suggestions:
    """The unrated textures whose ratings would teach the estimates most, best first."""
    return suggest_textures(library, group, count=count, collection=collection, attribute=attribute)
