import asyncio
from typing import Annotated

from fastapi import Query as Parameter
from fastapi import Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from texsense.classifiers.backlog import MAX_REQUEST_MB
from texsense.features.cache import Vector
from texsense.features.descriptors import (
    DEFAULT_DESCRIPTOR,
    IndexedDescriptor,
    descriptors,
    get_descriptor,
)
from texsense.runtime.jobs.records import Job
from texsense.search.query import Query
from texsense.search.similar import SimilarFinder, SimilarResults, as_similar_results
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.routes.search import Names, json_response, url_query
from texsense.web.routing import guarded_router
lazy from texsense.runtime.jobs.queue import submit
lazy from texsense.workflows.indexing import index_request

searching = guarded_router(Access.SEARCH, tag="Search", max_body_mb=MAX_REQUEST_MB)
owning = guarded_router(Access.OWNER, tag="Search")
routers = [searching, owning]


_DescriptorName = Annotated[str, Parameter(description="One from /descriptors.")]


class DescriptorItem(BaseModel):
    name: str
    description: str
    ready: bool


@searching.get("/descriptors")
def list_descriptors(library: CurrentLibrary) -> Items[DescriptorItem]:
    """The spaces that /similar can measure in. A network's is ready once it has been indexed."""
    return Items(
        items=[
            DescriptorItem(name=d.name, description=d.description, ready=bool(d.cache_key(library)))
            for d in descriptors().values()
        ]
    )


@owning.post("/descriptors/{name}/index", status_code=202)
def index(library: CurrentLibrary, name: str) -> Job:
    """Computes the features that textures lack, after downloading the weights if need be."""
    return submit(library, index_request(name))


@searching.get("/similar", response_model=SimilarResults)
def similar_to_texture(
    request: Request,
    id: Annotated[int, Parameter(description="The texture to start from, which is left out.")],
    descriptor: _DescriptorName = DEFAULT_DESCRIPTOR,
    k: int = 20,
    offset: int = 0,
    group: str = "all",
    collection: Names = None,
    label: Names = None,
    colour: Names = None,
) -> Response:
    """The textures that look most like one of the library's."""
    return _answer(request, descriptor, id, url_query(request, without=("id", "descriptor")))


@searching.post("/similar", response_model=SimilarResults)
async def similar_to_image(
    request: Request,
    library: CurrentLibrary,
    file: UploadFile,
    descriptor: _DescriptorName = DEFAULT_DESCRIPTOR,
    k: int = 20,
    offset: int = 0,
    group: str = "all",
    collection: Names = None,
    label: Names = None,
    colour: Names = None,
) -> Response:
    """The textures that look most like an image, which is not stored."""
    chosen, query = get_descriptor(descriptor), url_query(request, without=["descriptor"])
    async with request.app.state.dropped_images.take():
        content = await file.read()
        if isinstance(chosen, IndexedDescriptor):
            call = request.app.state.worker.call("describe", descriptor, content)
            vector = await asyncio.wrap_future(call)
        else:
            vector = await run_in_threadpool(chosen.of_file, library, content)
    return await run_in_threadpool(_answer, request, descriptor, vector, query)


def _answer(request: Request, descriptor: str, example: int | Vector, query: Query) -> Response:
    finder: SimilarFinder = request.app.state.similar
    return json_response(
        as_similar_results(finder.find(get_descriptor(descriptor), example, query))
    )
