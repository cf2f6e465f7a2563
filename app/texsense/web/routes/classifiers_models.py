"""Recipes, training, and the versions of trained models."""

import tempfile
from functools import partial
from typing import Annotated

from fastapi import Query, Request, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from texsense.catalog.browse import get_collection_id
from texsense.classifiers.attempts import Attempt, list_attempts
from texsense.classifiers.cards import Card
from texsense.classifiers.exporting import export_model, file_name
from texsense.classifiers.importing import import_model
from texsense.classifiers.recipes import RecipeSource, RecipeSummary, list_recipes, recipe_source
from texsense.classifiers.registry import (
    delete_model,
    find_model,
    list_models,
    list_versions,
    use_version,
)
from texsense.runtime.jobs.records import Job
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.downloads import attachment
from texsense.web.routing import MEGABYTE, guarded_router
lazy from texsense.runtime.jobs.queue import submit
lazy from texsense.workflows.training import collection_request

reading = guarded_router(Access.CLASSIFY, tag="Classification")
owning = guarded_router(Access.OWNER, tag="Classification")
uploading = guarded_router(Access.OWNER, tag="Classification", max_body_mb=None)
routers = [reading, owning, uploading]

Version = Annotated[int | None, Query(description="By default, the served one.")]


class Models(Items[Card]):
    training: list[Attempt]


class TrainingOrder(BaseModel, extra="forbid"):
    name: str = Field(examples=["fabrics"])
    collection: str = Field(examples=["swatches"])
    recipe: str | None = Field(default=None, examples=["fast"])


class VersionChoice(BaseModel, extra="forbid"):
    version: int = Field(ge=1, lt=2**31, examples=[2])


class DeletedVersions(BaseModel):
    deleted: int


@reading.get("/recipes")
def recipes() -> Items[RecipeSummary]:
    """The methods that a model can be trained with."""
    return Items(items=list_recipes())


@reading.get("/recipes/{name}")
def recipe(name: str) -> RecipeSource:
    """One method, with its TOML to start a recipe of your own from."""
    return recipe_source(name)


@reading.get("/models")
def models(request: Request, library: CurrentLibrary) -> Models:
    """The served version of each model, and training that is under way or has failed."""
    is_owner = request.app.state.policy.allows(request, Access.OWNER)
    cards = [model.card for model in list_models(library, served_only=True)]
    attempts = list_attempts(library, {card.name for card in cards}, for_owner=is_owner)
    return Models(items=cards, training=attempts)


@reading.get("/models/{name:path}/versions")
def versions(name: str, library: CurrentLibrary) -> Items[Card]:
    """The card of each version of a model, oldest first."""
    return Items(items=[model.card for model in list_versions(library, name)])


@owning.post("/models", status_code=202)
def train(order: TrainingOrder, library: CurrentLibrary) -> Job:
    """Trains on a collection's labels. A name in use gets a new version, which isn't served yet."""
    request = collection_request(order.name, order.collection, order.recipe)
    with library.database.read() as connection:
        get_collection_id(connection, order.collection)
    return submit(library, request)


@owning.put("/models/{name:path}/served")
def serve_version(name: str, choice: VersionChoice, library: CurrentLibrary) -> Card:
    """Makes this version the one that answers, from the next request on."""
    return use_version(library, name, choice.version).card


@owning.delete("/models/{name:path}")
def delete(
    name: str,
    library: CurrentLibrary,
    version: Annotated[int | None, Query(description="By default, all of them.")] = None,
) -> DeletedVersions:
    """Deletes a model, or one version that is not being served."""
    return DeletedVersions(deleted=len(delete_model(library, name, version)))


@owning.get("/models/{name:path}/export", response_class=StreamingResponse)
def export(name: str, library: CurrentLibrary, version: Version = None) -> StreamingResponse:
    """The model as one file, for POST /models/import."""
    model = find_model(library, name, version)
    file = tempfile.TemporaryFile()  # noqa: SIM115
    export_model(library, model, file)
    headers = attachment(file_name(model)) | {"Content-Length": str(file.tell())}
    file.seek(0)
    return StreamingResponse(
        iter(partial(file.read, MEGABYTE), b""),
        media_type="application/zip",
        headers=headers,
        background=BackgroundTask(file.close),
    )


@uploading.post("/models/import", status_code=201)
def import_(
    file: UploadFile,
    library: CurrentLibrary,
    name: Annotated[str | None, Query(description="By default, the name in the file.")] = None,
) -> Card:
    """Adds an exported model. A name in use gets a new version, which isn't served yet."""
    return import_model(library, file.file, name).card
