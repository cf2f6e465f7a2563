"""What routes can ask for. Async, so that none costs a trip to the thread pool."""

from typing import Annotated, Generic, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel

from texsense.runtime.child import SupervisedChild
from texsense.runtime.library import Library

T = TypeVar("T")


class Items(BaseModel, Generic[T]):
    items: list[T]


async def _library(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


async def _worker(request: Request) -> SupervisedChild:
    worker: SupervisedChild = request.app.state.worker
    return worker


CurrentLibrary = Annotated[Library, Depends(_library)]
Worker = Annotated[SupervisedChild, Depends(_worker)]
