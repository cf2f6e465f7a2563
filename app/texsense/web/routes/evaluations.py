from typing import Annotated

from fastapi import Query, Response, UploadFile

from texsense.evaluation.results import ResultItem, list_results
from texsense.evaluation.retrieval import exports, figures, stored
from texsense.evaluation.retrieval.hits import QueryPage, page_of_queries
from texsense.evaluation.retrieval.judged_table import score_table
from texsense.evaluation.retrieval.judgement_import import (
    ImportedJudgements,
    get_pooled_record,
    import_judgements,
)
from texsense.evaluation.retrieval.judgement_rows import MAX_FILE_MB
from texsense.evaluation.retrieval.options import Options, parse_options
from texsense.evaluation.retrieval.outcome import Evaluation
from texsense.reports.documents import CONTENT_POLICY
from texsense.runtime.jobs.queue import submit
from texsense.runtime.jobs.records import Job
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.downloads import attachment
from texsense.web.routing import guarded_router
from texsense.workflows.evaluating import evaluation_request

owning = guarded_router(Access.OWNER, tag="Evaluations")
uploading = guarded_router(Access.OWNER, tag="Evaluations", max_body_mb=MAX_FILE_MB)
routers = [owning, uploading]

GroupKey = Annotated[str | None, Query(description="Default: the evaluation's first group.")]


@owning.post("/evaluations", status_code=202)
def start_evaluation(library: CurrentLibrary, options: Options | None = None) -> Job:
    """Measures PAP@K for a library and the baselines. The job's result is the evaluation."""
    return submit(library, evaluation_request(library, options or parse_options({})))


@owning.get("/evaluations")
def list_evaluations(library: CurrentLibrary) -> Items[ResultItem]:
    """Newest first."""
    return Items(items=list_results(library, stored.KIND))


@owning.get("/evaluations/{id}")
def get_evaluation(library: CurrentLibrary, id: int) -> Evaluation:
    """Its figures. Where people judge, they come from the answers so far."""
    return stored.get_record(library, id).evaluation


@owning.delete("/evaluations/{id}")
def delete_evaluation(library: CurrentLibrary, id: int, confirm: bool = False) -> dict[str, int]:
    """One that people have judged needs `confirm`. Its judging study stays."""
    stored.delete_evaluation(library, id, confirm=confirm)
    return {"deleted": id}


@owning.get("/evaluations/{id}/queries")
def get_queries(
    library: CurrentLibrary,
    id: int,
    group: GroupKey = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 20,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> QueryPage:
    """Each query's hits, method by method."""
    record = stored.get_record(library, id)
    return page_of_queries(library, record, group, limit=limit, offset=offset)


@owning.get("/evaluations/{id}/chart", response_class=Response)
def get_chart(
    library: CurrentLibrary,
    id: int,
    group: GroupKey = None,
    k: Annotated[int | None, Query(description="Default: the largest.")] = None,
    of: figures.Subject = "methods",
) -> Response:
    """PAP@K by attribute as an SVG radar chart: of a group's methods, or the groups' libraries."""
    svg = figures.chart(stored.get_record(library, id).evaluation, of, group, k)
    policy = {"Content-Security-Policy": CONTENT_POLICY}
    return Response(svg, media_type="image/svg+xml", headers=policy)


@owning.get("/evaluations/{id}/export", response_class=Response)
def export_evaluation(
    library: CurrentLibrary, id: int, format: exports.Format = "html"
) -> Response:
    """Downloads the report, the figures as CSV, or the figures and all hits as JSON."""
    content = exports.export_evaluation(library, stored.get_record(library, id), format)
    headers = attachment(f"evaluation-{id}.{format}")
    return Response(content, media_type=exports.MEDIA_TYPES[format], headers=headers)


@owning.get("/evaluations/{id}/sheet", response_class=Response)
def get_sheet(library: CurrentLibrary, id: int) -> Response:
    """Downloads the pooled hits as a CSV for judges to fill in. It names no method."""
    content = exports.judging_sheet(get_pooled_record(library, id))
    return Response(content, media_type="text/csv", headers=attachment(f"judging-{id}.csv"))


@uploading.post("/evaluations/{id}/judgements")
def post_judgements(
    library: CurrentLibrary,
    id: int,
    file: UploadFile,
    judge: Annotated[str | None, Query(description="For rows that name no judge.")] = None,
    replace: Annotated[bool, Query(description="Change a judge's earlier answers.")] = False,
) -> ImportedJudgements:
    """Imports a filled-in sheet, as CSV or xlsx: all of it or nothing."""
    return import_judgements(library, id, file.file.read(), judge=judge, replace=replace)


@uploading.post("/evaluations/tables", status_code=201)
def post_table(
    library: CurrentLibrary, file: UploadFile, k: Annotated[list[int] | None, Query()] = None
) -> Evaluation:
    """Scores hits that were judged elsewhere: rows of method, attribute, rank, judge and meets."""
    return score_table(library, file.file.read(), parse_options({"k": k}).k)
