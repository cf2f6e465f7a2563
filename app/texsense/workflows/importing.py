"""Import and rescan jobs: from files to textures that can be searched."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from texsense.catalog.browse import get_collection_id
from texsense.catalog.ingest.target import Target, list_folders
from texsense.catalog.scan import Source, is_zip, open_source
from texsense.catalog.uploads import discard_upload, list_upload
from texsense.errors import BadInput
from texsense.runtime.jobs.context import JobContext
from texsense.runtime.jobs.places import Place
from texsense.runtime.jobs.records import JobRequest
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name, is_printable
from texsense.workflows.import_run import ImportRun


def path_request(
    path: Path,
    *,
    collection: str | None = None,
    link: bool | None = None,
    label_depth: int | None = None,
) -> JobRequest:
    """A folder that was imported before keeps the options that are left as None."""
    path = path.expanduser().resolve()
    if not path.exists() or not is_printable(str(path)):
        raise BadInput(
            f"Nothing can be read at {str(path)!r}.", field="path", mend="Check the path."
        )
    if link and not path.is_dir():
        raise BadInput("Only a folder can be linked.", field="link", mend="Leave out --link.")
    default = path.name if path.is_dir() else path.stem if is_zip(path) else path.parent.name
    request = _request(collection or default, path=str(path), link=link, label_depth=label_depth)
    return request.model_copy(update={"places": Place.all_of(path)})


def upload_request(upload: str, *, collection: str, label_depth: int) -> JobRequest:
    return _request(collection, upload=upload, label_depth=label_depth)


def rescan_request(library: Library, collection: str) -> JobRequest:
    name = checked_name(collection, field="collection")
    with library.database.read() as connection:
        get_collection_id(connection, name)
        if not list_folders(connection, name):
            raise BadInput(
                f"The collection {name!r} came from zips or uploads, so it has no folder to scan.",
                field="collection",
                mend="Import the new files into it.",
            )
    return JobRequest(kind="rescan", title=f"Rescan {name}", params={"collection": name})


def run_import(
    library: Library,
    job: JobContext,
    *,
    collection: str,
    path: str | None = None,
    upload: str = "",
    link: bool | None = None,
    label_depth: int | None = None,
) -> dict[str, Any]:
    root = Path(path) if path else None
    target = Target(collection, location=path if root and root.is_dir() else None)
    with library.database.read() as connection:
        earlier = {each.location: each for each in list_folders(connection, collection)}
    target = earlier.get(target.location, target)
    target = replace(
        target,
        link=target.link if link is None else link,
        label_depth=target.label_depth if label_depth is None else label_depth,
    )
    run = ImportRun(library, job)
    if root:
        run.take_in(partial(_list, library, root), target, root)
    else:
        run.take_in(partial(list_upload, library, upload), target, None)
        discard_upload(library, upload)
    return run.summary(collection)


def run_rescan(library: Library, job: JobContext, *, collection: str) -> dict[str, Any]:
    def targets() -> list[dict[str, Any]]:
        with library.database.read() as connection:
            return list(map(asdict, list_folders(connection, collection)))

    run = ImportRun(library, job, is_rescan=True)
    for target in job.step(targets):
        folder = Path(target["location"])
        run.take_in(partial(_list_again, library, folder), Target(**target), folder)
    return run.summary(collection)


def _list(library: Library, path: Path) -> Source:
    with open_source(path, leave_out=library.settings.data_dir) as source:
        return source


def _list_again(library: Library, folder: Path) -> Source:
    if folder.is_dir():
        return _list(library, folder)
    away = Source()
    away.skip(str(folder), "The folder is out of reach. Its textures were kept.")
    return away


def _request(collection: str, **params: Any) -> JobRequest:
    name = checked_name(collection, field="collection")
    return JobRequest(
        kind="import", title=f"Import into {name}", params={"collection": name, **params}
    )
