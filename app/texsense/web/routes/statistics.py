"""Statistics of raters' answers. pandas and SciPy load with the first request for one."""

from typing import Annotated

from fastapi import Query, Response

from texsense.ratings.statistics.records import RaterCheck
from texsense.runtime.library import Library
from texsense.studies.results.listing import list_rated_studies
from texsense.studies.results.records import (
    Agreement,
    Correlations,
    Differences,
    FigureKind,
    RatedStudy,
    Selection,
)
from texsense.studies.results.screening import Exclusion, list_raters, set_exclusion
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.downloads import attachment
from texsense.web.routes import statistics_files
from texsense.web.routes.statistics_files import GroupKey, SnapshotName
from texsense.web.routing import guarded_router
lazy from texsense.studies.results.analyses import agreement, correlations, differences
lazy from texsense.studies.results.dataset import Dataset, open_dataset
lazy from texsense.studies.results.report import draw_figure

router = guarded_router(Access.OWNER, tag="Statistics")
routers = [router, statistics_files.router]

Study = Annotated[
    str | None, Query(description="A study or import. Default: all of them.", examples=["pilot"])
]


@router.get("/statistics/studies")
def get_rated_studies(library: CurrentLibrary) -> Items[RatedStudy]:
    """The studies and imports that have raters' own answers, newest first."""
    return Items(items=list_rated_studies(library))


@router.get("/statistics/agreement")
def get_agreement(
    library: CurrentLibrary,
    study: Study = None,
    group: GroupKey = None,
    snapshot: SnapshotName = None,
) -> Agreement:
    """Kendall's W, ICC, Krippendorff's alpha, split-half and repeat reliability by attribute."""
    return agreement(_dataset(library, study, group, snapshot))


@router.get("/statistics/differences")
def get_differences(
    library: CurrentLibrary,
    study: Study = None,
    group: GroupKey = None,
    snapshot: SnapshotName = None,
    between: Annotated[list[str] | None, Query(description="Only these groups.")] = None,
) -> Differences:
    """Each pair of groups on each attribute, with raters and images as random effects."""
    return differences(_dataset(library, study, group, snapshot), between or ())


@router.get("/statistics/correlations")
def get_correlations(
    library: CurrentLibrary,
    study: Study = None,
    group: GroupKey = None,
    snapshot: SnapshotName = None,
) -> Correlations:
    """Each pair of attributes, over the images' mean ratings."""
    return correlations(_dataset(library, study, group, snapshot))


@router.get("/statistics/figures/{kind}", response_class=Response)
def get_figure(
    library: CurrentLibrary,
    kind: FigureKind,
    study: Study = None,
    group: GroupKey = None,
    snapshot: SnapshotName = None,
) -> Response:
    """Download a plot as SVG."""
    svg = draw_figure(_dataset(library, study, group, snapshot), kind)
    return Response(svg, media_type="image/svg+xml", headers=attachment(f"{kind}.svg"))


@router.get("/statistics/raters")
def get_raters(library: CurrentLibrary, study: str) -> Items[RaterCheck]:
    """How each rater of a study compares with the rest, and whether they are excluded."""
    return Items(items=list_raters(library, study))


@router.put("/ratings/exclusions")
def put_exclusion(library: CurrentLibrary, exclusion: Exclusion) -> Exclusion:
    """Exclude a rater from searches, estimates and statistics, or include them again."""
    return set_exclusion(library, exclusion)


def _dataset(library: Library, *selection: str | None) -> Dataset:
    return open_dataset(library, Selection(*selection))
