import asyncio
from functools import partial
from typing import Annotated, Any

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from texsense.catalog.browse import get_collection_id
from texsense.classifiers.answers import Outcome, Prediction, describe_outcome
from texsense.classifiers.attempts import Attempt, list_attempts
from texsense.classifiers.backlog import MAX_REQUEST_MB, Backlog
from texsense.classifiers.cards import Card, Signature
from texsense.classifiers.recipes import RecipeSummary, list_recipes
from texsense.classifiers.registry import find_model, list_models, use_version
from texsense.errors import TexsenseError
from texsense.runtime.jobs.records import Job
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items, Worker
from texsense.web.errors import Problem
from texsense.web.routes.classifiers_upload import IMAGES_BODY, read_images
from texsense.web.routing import guarded_router

classifying = guarded_router(Access.CLASSIFY, tag="Classification", max_body_mb=MAX_REQUEST_MB)
training = guarded_router(Access.OWNER, tag="Classification")
routers = [classifying, training]

_backlog = Backlog()


class Models(Items[Card]):
    training: list[Attempt]


class TrainingOrder(BaseModel, extra="forbid"):
    name: str
    collection: str
    recipe: str | None = None


class VersionChoice(BaseModel, extra="forbid"):
    version: int = Field(ge=1, lt=2**31)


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


@classifying.get("/recipes")
def recipes() -> Items[RecipeSummary]:
    """The methods that a model can be trained with."""
    return Items(items=list_recipes())


@classifying.get("/models")
def models(request: Request, library: CurrentLibrary) -> Models:
    """The served version of each model, and training that is under way or has failed."""
    is_owner = request.app.state.policy.allows(request, Access.OWNER)
    cards = [model.card for model in list_models(library, served_only=True)]
    attempts = list_attempts(library, {card.name for card in cards}, for_owner=is_owner)
    return Models(items=cards, training=attempts)


@training.post("/models", status_code=202)
def train(order: TrainingOrder, library: CurrentLibrary) -> Job:
    """Trains on a collection's labels. A name in use gets a new version, which isn't served yet."""
    from texsense.runtime.jobs.queue import submit
    from texsense.workflows.training import collection_request

    request = collection_request(order.name, order.collection, order.recipe)
    with library.database.read() as connection:
        get_collection_id(connection, order.collection)
    return submit(library, request)


@training.put("/models/{name:path}/served")
def serve_version(name: str, choice: VersionChoice, library: CurrentLibrary) -> Card:
    """Makes this version the one that answers, from the next request on."""
    return use_version(library, name, choice.version).card


@classifying.post("/classify", response_model=OneAnswer | ManyAnswers, openapi_extra=IMAGES_BODY)
async def classify(
    request: Request,
    library: CurrentLibrary,
    worker: Worker,
    model: Annotated[str | None, Query(description="Needed when there are several.")] = None,
    version: Annotated[int | None, Query(description="By default, the served one.")] = None,
) -> JSONResponse:
    """Labels one image or many. Among many, an image that can't be read fails alone."""
    with _backlog.ticket() as ticket:
        names, images = await read_images(request, partial(_backlog.add, ticket))
        chosen = await run_in_threadpool(find_model, library, model, version)
        call = worker.call("classify", chosen, images)
        outcomes: list[Outcome] = await asyncio.wrap_future(call)
    results = list(map(describe_outcome, names, outcomes))
    if len(results) == 1 and isinstance(outcomes[0], TexsenseError):
        raise outcomes[0]
    answer: dict[str, Any] = results[0] if len(results) == 1 else {"results": results}
    return JSONResponse(answer | {"model": chosen.signature.model_dump()})
