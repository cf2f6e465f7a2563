"""What a participant's page calls. The secret in the link is all the standing that it has."""

import asyncio

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from texsense.studies.answers import Answer, Undo
from texsense.studies.links import image_for
from texsense.studies.saving import Saved
from texsense.studies.sessions import Session, show_session
from texsense.studies.starting import (
    Start,
    Visitor,
    resume_session,
    started_session,
)
from texsense.studies.writer import writer_for
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary
from texsense.web.routing import guarded_router
from texsense.web.site import site

# The page takes any parameter, since Prolific and mail programs add their own.
page = guarded_router(Access.OPEN, tag="Participating", checks_own_parameters=True)
taking_part = guarded_router(Access.OPEN, tag="Participating")
routers = [page, taking_part]


class Actions(BaseModel, extra="forbid"):
    actions: list[Answer | Undo] = Field(
        max_length=1000,
        examples=[[{"id": "f3a9c1d07b2e", "trial": 0, "value": 7, "response_ms": 1840}]],
    )


@page.get("/participate/{key}", include_in_schema=False)
def participant_page(key: str) -> Response:
    return site.page("participate", {"X-Robots-Tag": "noindex"})


@taking_part.get("/participate/{key}/session")
def session(library: CurrentLibrary, key: str) -> Session:
    """The texts, examples and trials of a personal, open or preview link."""
    return show_session(library, key)


@taking_part.post("/participate/{key}/resume")
def resume(library: CurrentLibrary, key: str, visitor: Visitor) -> Session:
    """The session of one who came by this open link before. It stores nothing."""
    return resume_session(library, key, visitor)


@taking_part.post("/participate/{key}/start")
async def start(library: CurrentLibrary, key: str, start: Start) -> Session:
    """Deals the trials. On an open link, the answer's `key` is the participant's own."""
    own_key = await asyncio.wrap_future(writer_for(library).start(key, start))
    return await run_in_threadpool(started_session, library, own_key)


@taking_part.post("/participate/{key}/answers")
async def answer(library: CurrentLibrary, key: str, sent: Actions) -> Saved:
    """Stores answers and undoes them, in order. It is safe to send any of them again."""
    return await asyncio.wrap_future(writer_for(library).save(key, sent.actions))


@taking_part.get("/participate/{key}/images/{token}", response_class=Response)
def image(library: CurrentLibrary, key: str, token: str) -> Response:
    headers = {"Cache-Control": "private, max-age=31536000, immutable, no-transform"}
    return Response(image_for(library, key, token), media_type="image/png", headers=headers)
