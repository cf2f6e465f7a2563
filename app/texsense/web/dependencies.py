"""What routes can ask for. Async, so that none costs a trip to the thread pool."""

from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel

from texsense.runtime.child import SupervisedChild
from texsense.runtime.library import Library


class Items[T](BaseModel):
    items: list[T]


async def _library(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


async def _worker(request: Request) -> SupervisedChild:
    worker: SupervisedChild = request.app.state.worker
    return worker


CurrentLibrary = Annotated[Library, Depends(_library)]
Worker = Annotated[SupervisedChild, Depends(_worker)]
