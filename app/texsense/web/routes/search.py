from collections.abc import Container
from typing import Annotated, Any

from fastapi import Query as Parameter
from fastapi import Request, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from texsense.errors import BadInput, TexsenseError, TooLarge
from texsense.ratings.corrections import is_personal
from texsense.search.answers import Results, Vectors, as_results, as_vectors
from texsense.search.query import MAX_RESULTS, PREFIXES, Query, parse_query
from texsense.search.searcher import Searcher
from texsense.web.access import Access
from texsense.web.routing import guarded_router

MAX_QUERIES = 1000
_RANKING_OPTIONS = ("values", "weights", "words", "like", "start", "k")
MAX_RESULTS_IN_ALL = 50_000

# These routes take parameters for each attribute, so they can't declare them all.
by_url = guarded_router(Access.SEARCH, tag="Search", checks_own_parameters=True)
router = guarded_router(Access.SEARCH, tag="Search")
routers = [by_url, router]


Names = Annotated[list[str] | None, Parameter()]


class Batch(BaseModel, extra="forbid"):
    queries: list[Query] = Field(
        max_length=MAX_QUERIES, examples=[[{"values": {"contrast": 8, "roughness": "rough"}}]]
    )


class BatchAnswers(BaseModel):
    answers: list[Results]


def _url_parameters(*, without: Container[str] = ()) -> list[dict[str, Any]]:
    options = Query.model_json_schema()["properties"]
    spread = {"style": "form", "explode": True}
    names = {option: f"{prefix}ATTRIBUTE" for option, prefix in PREFIXES.items()}
    return [
        {"in": "query", "schema": schema, "name": names.get(option, option), **spread}
        | {"description": schema["description"]}
        for option, schema in options.items()
        if option not in without
    ]


@by_url.get("/retrieve", response_model=Results, openapi_extra={"parameters": _url_parameters()})
def retrieve(request: Request) -> Response:
    """The textures nearest to the given values, as in `?contrast=8&roughness=rough&k=5`."""
    return json_response(as_results(searcher_of(request).search(url_query(request))))


@router.post("/retrieve", response_model=BatchAnswers)
def retrieve_many(request: Request, batch: Batch) -> Response:
    """Many searches at once, answered in order."""
    if sum(query.k for query in batch.queries) > MAX_RESULTS_IN_ALL:
        raise TooLarge(
            f"The queries ask for more than {MAX_RESULTS_IN_ALL:,} results in all.",
            field="queries",
            mend="Send fewer, or lower k.",
        )
    answers = []
    for number, query in enumerate(batch.queries):
        check_may_see(request, query.group)
        try:
            answers.append(as_results(searcher_of(request).search(query)))
        except TexsenseError as error:
            error.field = f"queries.{number}.{error.field}"
            raise
    return json_response({"answers": answers})


@by_url.get(
    "/vectors",
    response_model=Vectors,
    openapi_extra={"parameters": _url_parameters(without=_RANKING_OPTIONS)},
)
def vectors(
    request: Request,
    limit: Annotated[int, Parameter(ge=1, le=MAX_RESULTS, description="How many to give.")] = 1000,
) -> Response:
    """Every texture's raw and normalized values, by id."""
    filters = [option for option in Query.model_fields if option not in _RANKING_OPTIONS]
    known = [PREFIXES.get(option, option) for option in ("limit", *filters)]
    for name in request.query_params:
        if "".join(name.partition(".")[:2]) not in known:
            mend = f"This route takes {', '.join(known).replace('.', '.KEY')}."
            raise BadInput(f"There is no parameter {name!r}.", field=name, mend=mend)
    query = url_query(request, without=["limit"]).model_copy(update={"k": limit})
    return json_response(as_vectors(searcher_of(request).search(query)))


def url_query(request: Request, *, without: Container[str] = ()) -> Query:
    query = parse_query(p for p in request.query_params.multi_items() if p[0] not in without)
    check_may_see(request, query.group)
    return query


def check_may_see(request: Request, group: str) -> None:
    """A personal group's values are one person's own answers, even where searching is public."""
    if is_personal(group):
        request.app.state.policy.check(request, Access.OWNER)


def searcher_of(request: Request) -> Searcher:
    searcher: Searcher = request.app.state.searcher
    return searcher


def json_response(content: Any) -> Response:
    """Skips FastAPI's check of the answer, which would cost more than the search."""
    return Response(to_json(content), media_type="application/json")
