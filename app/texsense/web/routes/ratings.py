import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import IO, Annotated

from fastapi import Query, Request, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from texsense.ratings.attributes import Attribute, create_attribute, list_attributes
from texsense.ratings.exporting import Format, export_ratings
from texsense.ratings.files.limits import MAX_FILE_MB, MEGABYTE
from texsense.ratings.groups import PERSONAL, Group, create_group, list_groups
from texsense.ratings.history import RatingImport, Undone, list_imports, undo_import
from texsense.ratings.importing import ImportSummary, import_ratings
from texsense.ratings.options import ImportOptions
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.downloads import attachment
from texsense.web.routing import guarded_router

searching = guarded_router(Access.SEARCH, tag="Ratings")
owning = guarded_router(Access.OWNER, tag="Ratings")
uploading = guarded_router(Access.OWNER, tag="Ratings", max_body_mb=MAX_FILE_MB + 1)
routers = [searching, uploading, owning]

_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class NewAttribute(BaseModel, extra="forbid"):
    name: str
    low: str
    high: str
    definition: str = ""


class NewGroup(BaseModel, extra="forbid"):
    name: str


@searching.get("/attributes")
def get_attributes(library: CurrentLibrary) -> Items[Attribute]:
    """The attributes, each with the words for 1 (low) and 9 (high)."""
    with library.database.read() as connection:
        return Items(items=list_attributes(connection))


@owning.post("/attributes", status_code=201)
def add_attribute(library: CurrentLibrary, attribute: NewAttribute) -> Attribute:
    """Add an attribute. Its key is its name in lower case with underscores."""
    with library.database.change() as change:
        return create_attribute(change, **attribute.model_dump())


@searching.get("/groups")
def get_groups(request: Request, library: CurrentLibrary) -> Items[Group]:
    """The groups of raters, after `all`, which pools them. Personal ones need the token."""
    is_owner = request.app.state.policy.allows(request, Access.OWNER)
    with library.database.read() as connection:
        return Items(items=[g for g in list_groups(connection) if is_owner or g.kind != PERSONAL])


@owning.post("/groups", status_code=201)
def add_group(library: CurrentLibrary, group: NewGroup) -> Group:
    """Add a group of raters."""
    with library.database.change() as change:
        return create_group(change, group.name)


@uploading.post("/ratings")
def add_ratings(
    library: CurrentLibrary,
    file: UploadFile,
    group: Annotated[str | None, Query(description="For rows that name no group.")] = None,
    scale: Annotated[str | None, Query(description="The answers' scale, such as 0-8.")] = None,
    reverse: Annotated[list[str] | None, Query(description="Attributes to flip.")] = None,
    replace: Annotated[bool, Query(description="Accept a corrected file.")] = False,
    create: Annotated[bool, Query(description="Add unknown attributes and groups.")] = False,
    collection: Annotated[str | None, Query(description="Match images only here.")] = None,
    study: Annotated[str | None, Query(description="The study's name, if not the file's.")] = None,
    sheet: Annotated[str | None, Query(description="The workbook's sheet to read.")] = None,
    encoding: Annotated[str | None, Query(description="A CSV's encoding, such as cp1250.")] = None,
    ignore: Annotated[list[str] | None, Query(description="Columns to leave out.")] = None,
) -> ImportSummary:
    """Import a CSV or xlsx file of raters' answers or published means: all of it or nothing."""
    options = ImportOptions(
        group=group,
        scale=scale,
        reverse=reverse or (),
        replace=replace,
        create=create,
        collection=collection,
        study=study,
        sheet=sheet,
        encoding=encoding,
        ignore=ignore or (),
    )
    return import_ratings(library, file.file, file.filename or "", options)


@owning.get("/ratings/imports")
def get_imports(library: CurrentLibrary) -> Items[RatingImport]:
    """The imports that can be undone, newest first."""
    return Items(items=list_imports(library))


@owning.delete("/ratings/imports/{id}")
def delete_import(library: CurrentLibrary, id: int) -> Undone:
    """Remove an import's ratings, and bring back those that it replaced."""
    return undo_import(library, id)


@owning.get("/ratings/export", response_class=StreamingResponse)
def download_ratings(
    library: CurrentLibrary,
    format: Format = "csv",
    group: str | None = None,
    study: str | None = None,
    with_excluded: Annotated[bool, Query(description="Add excluded raters, marked.")] = False,
) -> StreamingResponse:
    """Download the ratings that count, one row an answer."""
    return whole_download(
        lambda file: export_ratings(
            library, file, format, group=group, study=study, with_excluded=with_excluded
        ),
        f"ratings.{format}",
        _MEDIA_TYPES[format],
    )


def whole_download(
    write: Callable[[IO[bytes]], object], name: str, media_type: str
) -> StreamingResponse:
    """Written out first, so that a failure is an error and never a short file."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        write(file)
        on_failure.pop_all()

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            while chunk := file.read(MEGABYTE):
                yield chunk

    headers = attachment(name) | {"Content-Length": str(file.seek(0, 2))}
    return StreamingResponse(chunks(), media_type=media_type, headers=headers)
