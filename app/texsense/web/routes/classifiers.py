import asyncio
from functools import partial
from typing import Annotated, Any

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from texsense.classifiers.answers import Outcome, Prediction, describe_outcome
from texsense.classifiers.backlog import MAX_REQUEST_MB, Backlog
from texsense.classifiers.cards import Signature
from texsense.classifiers.heatmap import Heatmap
from texsense.classifiers.registry import find_model
from texsense.errors import BadInput, TexsenseError
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Worker
from texsense.web.errors import Problem
from texsense.web.routes import classifiers_models
from texsense.web.routes.classifiers_models import Version
from texsense.web.routes.classifiers_upload import IMAGES_BODY, read_images
from texsense.web.routing import guarded_router

classifying = guarded_router(Access.CLASSIFY, tag="Classification", max_body_mb=MAX_REQUEST_MB)
routers = [classifying, *classifiers_models.routers]

_backlog = Backlog()

_ModelName = Annotated[str | None, Query(description="Needed when there are several.")]


class Classified(Prediction):
    file: str


class Refused(BaseModel):
    file: str
    error: Problem


class OneAnswer(Classified):
    model: Signature


class ManyAnswers(BaseModel):
    results: list[Classified | Refused]
    model: Signature


class Explained(Heatmap):
    file: str
    model: Signature


@classifying.post("/classify", response_model=OneAnswer | ManyAnswers, openapi_extra=IMAGES_BODY)
async def classify(
    request: Request,
    library: CurrentLibrary,
    worker: Worker,
    model: _ModelName = None,
    version: Version = None,
) -> JSONResponse:
    """Labels one image or many. Among many, an image that can't be read fails alone."""
    with _backlog.ticket() as ticket:
        names, images = await read_images(request, partial(_backlog.add, ticket))
        chosen = await run_in_threadpool(find_model, library, model, version)
        call = worker.call("classify", chosen, images)
        outcomes: list[Outcome] = await asyncio.wrap_future(call)
    results = list(map(describe_outcome, names, outcomes, strict=True))
    if len(results) == 1 and isinstance(outcomes[0], TexsenseError):
        raise outcomes[0]
    answer: dict[str, Any] = results[0] if len(results) == 1 else {"results": results}
    return JSONResponse(answer | {"model": chosen.signature.model_dump()})


@classifying.post("/classify/heatmap", openapi_extra=IMAGES_BODY)
async def explain(
    request: Request,
    library: CurrentLibrary,
    worker: Worker,
    model: _ModelName = None,
    version: Version = None,
    label: Annotated[str | None, Query(description="By default, the likeliest.")] = None,
) -> Explained:
    """Labels one image, and says which of its regions speak for a label."""
    with _backlog.ticket() as ticket:
        names, images = await read_images(request, partial(_backlog.add, ticket))
        if len(images) > 1:
            raise BadInput("A heat map is of one image.", field="file", mend="Send one at a time.")
        chosen = await run_in_threadpool(find_model, library, model, version)
        found = await asyncio.wrap_future(worker.call("heatmap", chosen, images[0], label))
    return Explained(**found.model_dump(), file=names[0], model=chosen.signature)
