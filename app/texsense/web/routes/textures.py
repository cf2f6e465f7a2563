from collections.abc import Iterator
from typing import IO, Annotated

from fastapi import Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from texsense.catalog import browse, files, renditions
from texsense.catalog.download import MAX_TOGETHER, Download, open_download, open_together
from texsense.catalog.links import TextureItem, as_item, picture_version
from texsense.catalog.metadata import without_metadata
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.downloads import attachment
from texsense.web.routes import textures_predictions
from texsense.web.routing import MEGABYTE, guarded_router
from texsense.workflows import deleting

reading = guarded_router(Access.SEARCH, tag="Textures")
changing = guarded_router(Access.OWNER, tag="Textures")
originals = guarded_router(Access.DOWNLOAD, tag="Textures")
# /textures/download has to come before /textures/{id}.
routers = [originals, reading, changing, textures_predictions.router]

Confirm = Annotated[bool, Query(description="Also delete the ratings, where there are any.")]


class TexturePage(Items[TextureItem]):
    total: int


class FileItem(BaseModel):
    name: str
    role: str
    size: int
    linked: bool


class TextureDetail(TextureItem):
    files: list[FileItem]
    available: bool


class NewLabel(BaseModel, extra="forbid"):
    label: str | None


class Deleted(BaseModel):
    deleted: int


@reading.get("/collections")
def list_collections(library: CurrentLibrary) -> Items[browse.Collection]:
    """Each collection, with people's labels and predicted ones."""
    return Items(items=browse.list_collections(library))


@changing.delete("/collections")
def delete_collection(
    library: CurrentLibrary, collection: str, confirm: Confirm = False
) -> Deleted:
    """Deletes a collection and its textures. Linked originals stay where they are."""
    return Deleted(deleted=deleting.delete_collection(library, collection, confirm=confirm))


@reading.get("/textures")
def list_textures(
    library: CurrentLibrary,
    collection: str | None = None,
    label: Annotated[str | None, Query(description="Given or predicted.")] = None,
    name: Annotated[str | None, Query(description="Any part of the name.")] = None,
    predicted: Annotated[bool | None, Query(description="Has a predicted label.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=browse.MAX_ID)] = 0,
) -> TexturePage:
    """Textures by id."""
    total, page = browse.list_textures(
        library,
        collection=collection,
        label=label,
        name=name,
        predicted=predicted,
        limit=limit,
        offset=offset,
    )
    return TexturePage(total=total, items=[as_item(texture) for texture in page])


@reading.get("/textures/{id}")
def get_texture(library: CurrentLibrary, id: int) -> TextureDetail:
    """One texture, with its main file and attached maps."""
    item = as_item(browse.get_texture(library, id))
    own = files.list_files(library, id)
    return TextureDetail(
        **item.model_dump(),
        files=[FileItem(name=f.path, role=f.role, size=f.size, linked=f.linked) for f in own],
        available=files.is_available(library, own[0]),
    )


@changing.patch("/textures/{id}")
def relabel_texture(library: CurrentLibrary, id: int, change: NewLabel) -> TextureItem:
    """Sets the label, or clears it with null. Either removes a predicted one."""
    return as_item(browse.relabel(library, [id], change.label)[0])


@changing.delete("/textures/{id}")
def delete_texture(library: CurrentLibrary, id: int, confirm: Confirm = False) -> Deleted:
    """Deletes a texture. A linked original stays where it is."""
    return Deleted(deleted=deleting.delete_textures(library, [id], confirm=confirm))


@reading.get("/textures/{id}/thumbnail", response_class=Response)
def thumbnail(library: CurrentLibrary, id: int, v: str | None = None) -> Response:
    """A JPEG that fits in 384 pixels."""
    texture = browse.get_texture(library, id)
    content = renditions.thumbnail(library, texture)
    return Response(content, media_type="image/jpeg", headers=_caching(texture, v))


@reading.get("/textures/{id}/image", response_class=Response)
def image(library: CurrentLibrary, id: int, v: str | None = None) -> Response:
    """A picture that any browser can show, that fits in 2048 pixels, and has no metadata."""
    texture = browse.get_texture(library, id)
    content, media_type = renditions.preview(library, texture)
    content = without_metadata(content, media_type.removeprefix("image/"))
    return Response(content, media_type=media_type, headers=_caching(texture, v))


@originals.get("/textures/{id}/download", response_class=StreamingResponse)
def download(
    library: CurrentLibrary,
    id: int,
    earlier: Annotated[bool, Query(description="Add files that changed ones replaced.")] = False,
) -> StreamingResponse:
    """The untouched original, or a zip of it and its PBR maps."""
    return streamed(open_download(library, id, earlier=earlier))


@originals.get("/textures/download", response_class=StreamingResponse)
def download_together(
    library: CurrentLibrary,
    id: Annotated[list[int], Query(max_length=MAX_TOGETHER, description="Once for each texture.")],
) -> StreamingResponse:
    """One zip of several originals, with a folder for each PBR material."""
    return streamed(open_together(library, id))


def streamed(found: Download) -> StreamingResponse:
    return StreamingResponse(
        _chunks(found.content), media_type=found.media_type, headers=attachment(found.filename)
    )


def _caching(texture: browse.Texture, version: str | None) -> dict[str, str]:
    lasts = version == picture_version(texture)
    return {"Cache-Control": "private, max-age=31536000, immutable"} if lasts else {}


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(MEGABYTE):
            yield chunk
