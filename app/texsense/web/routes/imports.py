from typing import Annotated

from fastapi import File, Query, UploadFile
from pydantic import BaseModel

from texsense.catalog.uploads import stage_files
from texsense.errors import BadInput
from texsense.runtime.jobs.queue import submit
from texsense.runtime.jobs.records import Job
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary
from texsense.web.routing import guarded_router
from texsense.workflows.importing import rescan_request, upload_request

router = guarded_router(Access.OWNER, tag="Import", max_body_mb=None)
routers = [router]

_FILES = File(description="Images or zips, up to 1,000. A file's name may be a relative path.")
_UPLOAD = Query(description="The id that POST /uploads gave.")


class Upload(BaseModel):
    upload: str


@router.post("/uploads")
def stage_upload(
    library: CurrentLibrary,
    file: Annotated[list[UploadFile], _FILES],
    upload: Annotated[str | None, _UPLOAD] = None,
) -> Upload:
    """Keeps files for one import that is too large for a single request."""
    return Upload(upload=_stage(library, file, upload))


@router.post("/textures", status_code=202)
def import_textures(
    library: CurrentLibrary,
    file: Annotated[list[UploadFile] | None, _FILES] = None,
    upload: Annotated[str | None, _UPLOAD] = None,
    collection: str = "uploads",
    label_depth: Annotated[int, Query(ge=0, le=100)] = 1,
) -> Job:
    """Starts a job that imports the files, and those of an earlier upload."""
    collection = checked_name(collection, field="collection")
    if not file and upload is None:
        raise BadInput("No file was sent.", field="file", mend="Send a multipart field 'file'.")
    staged = _stage(library, file or [], upload)
    return submit(library, upload_request(staged, collection=collection, label_depth=label_depth))


@router.post("/collections/rescan", status_code=202)
def rescan_collection(library: CurrentLibrary, collection: str) -> Job:
    """Starts a job that looks for new, changed and moved files in a collection's folders."""
    return submit(library, rescan_request(library, collection))


def _stage(library: Library, files: list[UploadFile], upload: str | None) -> str:
    return stage_files(library, [(file.filename or "", file.file) for file in files], upload)
