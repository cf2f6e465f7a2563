"""Snapshots of a study, its table of trials and its report."""

from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from texsense.studies.results.listing import list_snapshots
from texsense.studies.results.records import Selection, Snapshot
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.downloads import attachment
from texsense.web.routes.ratings import whole_download
from texsense.web.routing import guarded_router
lazy from texsense.studies.results.dataset import open_dataset
lazy from texsense.studies.results.exporting import write_zip
lazy from texsense.studies.results.freezing import delete_snapshot, take_snapshot
lazy from texsense.studies.results.report import write_report

router = guarded_router(Access.OWNER, tag="Statistics")

GroupKey = Annotated[
    str | None,
    Query(
        description="A group, `all` or `simulated`. "
        "Default: `all`, or `simulated` where no people have answered.",
        examples=["art"],
    ),
]
SnapshotName = Annotated[str | None, Query(description="Use this snapshot's data.")]


class NewSnapshot(BaseModel, extra="forbid"):
    study: str = Field(examples=["pilot"])
    name: str = Field(examples=["As submitted"])


@router.get("/snapshots")
def get_snapshots(library: CurrentLibrary, study: str | None = None) -> Items[Snapshot]:
    """The snapshots, newest first."""
    return Items(items=list_snapshots(library, study))


@router.post("/snapshots", status_code=201)
def add_snapshot(library: CurrentLibrary, snapshot: NewSnapshot) -> Snapshot:
    """Freeze a study's ratings, exclusions and seeds under a name."""
    return take_snapshot(library, snapshot.study, snapshot.name)


@router.delete("/snapshots/{name:path}")
def remove_snapshot(library: CurrentLibrary, name: str) -> Snapshot:
    """Delete a snapshot for good. The study stays as it is."""
    return delete_snapshot(library, name)


@router.get("/statistics/export", response_class=StreamingResponse)
def download_trials(
    library: CurrentLibrary,
    study: str | None = None,
    group: GroupKey = None,
    snapshot: SnapshotName = None,
) -> StreamingResponse:
    """Download a zip of one study's trials.csv, with one row a trial, and codebook.csv."""
    data = open_dataset(library, Selection(study, group, snapshot), detailed=True)
    name = f"{data.file_stem}.zip"
    return whole_download(lambda file: write_zip(data, file), name, "application/zip")


@router.get("/statistics/report", response_class=Response)
def download_report(
    library: CurrentLibrary,
    study: str | None = None,
    group: GroupKey = None,
    snapshot: SnapshotName = None,
) -> Response:
    """Download one study's methods, statistics and figures as a single HTML file."""
    data = open_dataset(library, Selection(study, group, snapshot), detailed=True)
    headers = attachment(f"{data.file_stem}.html")
    return Response(write_report(data), media_type="text/html", headers=headers)
