"""Even reading needs the token, since a shortlist's name may be a client's."""

from typing import Annotated

from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, StrictInt

from texsense.catalog import shortlists
from texsense.catalog.download import MAX_TOGETHER
from texsense.catalog.shortlists import Shortlist, ShortlistSummary
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.routes.textures import streamed
from texsense.web.routing import guarded_router

router = guarded_router(Access.OWNER, tag="Shortlists")
routers = [router]

Ids = Annotated[list[StrictInt], Field(max_length=MAX_TOGETHER)]


class NewShortlist(BaseModel, extra="forbid"):
    name: str
    textures: Ids = Field([], description="Ids, in order.")


class Additions(BaseModel, extra="forbid"):
    textures: Ids


class ShortlistEdit(BaseModel, extra="forbid"):
    name: str | None = None
    order: Ids = Field([], description="Ids to put first. The others follow as they were.")


@router.get("/shortlists")
def list_shortlists(library: CurrentLibrary) -> Items[ShortlistSummary]:
    """The shortlists, oldest first."""
    return Items(items=shortlists.list_shortlists(library))


@router.post("/shortlists", status_code=201)
def create_shortlist(library: CurrentLibrary, wanted: NewShortlist) -> Shortlist:
    """Starts a shortlist, under a name that no other has."""
    return shortlists.create_shortlist(library, wanted.name, wanted.textures)


@router.get("/shortlists/{id}")
def get_shortlist(library: CurrentLibrary, id: int) -> Shortlist:
    """A shortlist with its textures, in order."""
    return shortlists.get_shortlist(library, id)


@router.patch("/shortlists/{id}")
def edit_shortlist(library: CurrentLibrary, id: int, edit: ShortlistEdit) -> Shortlist:
    """Renames a shortlist, or reorders it."""
    return shortlists.edit_shortlist(library, id, name=edit.name, order=edit.order)


@router.delete("/shortlists/{id}")
def delete_shortlist(library: CurrentLibrary, id: int) -> Shortlist:
    """Deletes a shortlist, and answers with what it held. The textures stay in the library."""
    return shortlists.delete_shortlist(library, id)


@router.post("/shortlists/{id}/textures")
def add_to_shortlist(library: CurrentLibrary, id: int, additions: Additions) -> Shortlist:
    """Adds textures at the end. Those that are there already stay where they are."""
    return shortlists.add_textures(library, id, additions.textures)


@router.delete("/shortlists/{id}/textures/{texture}")
def remove_from_shortlist(library: CurrentLibrary, id: int, texture: int) -> Shortlist:
    """Takes a texture off a shortlist. It stays in the library."""
    return shortlists.remove_textures(library, id, [texture])


@router.get("/shortlists/{id}/download", response_class=StreamingResponse)
def download_shortlist(library: CurrentLibrary, id: int) -> StreamingResponse:
    """One zip of the untouched originals, with a folder for each PBR material."""
    return streamed(shortlists.open_shortlist(library, id))
