from typing import Annotated, Any, Literal

from fastapi import Query as Parameter
from fastapi import Request, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from texsense.errors import TexsenseError, TooLarge
from texsense.search.answers import Results, Vectors, as_results, as_vectors
from texsense.search.query import MAX_RESULTS, Query, parse_query
from texsense.search.searcher import Searcher
from texsense.web.access import Access
from texsense.web.routing import guarded_router

MAX_QUERIES = 1000
MAX_RESULTS_IN_ALL = 50_000

# GET /retrieve takes each attribute as a parameter, so it can't declare them all.
by_url = guarded_router(Access.SEARCH, tag="Search", checks_own_parameters=True)
router = guarded_router(Access.SEARCH, tag="Search")
routers = [by_url, router]


class Batch(BaseModel, extra="forbid"):
    queries: list[Query] = Field(
        max_length=MAX_QUERIES, examples=[[{"values": {"contrast": 8, "roughness": "rough"}}]]
    )


class BatchAnswers(BaseModel):
    answers: list[Results]


def _url_parameters() -> list[dict[str, Any]]:
    options = Query.model_json_schema()["properties"]
    spread = {"style": "form", "explode": True}
    described = {
        "values": ("ATTRIBUTE", "Any attribute's key: a number from 1 to 9, or a pole's word."),
        "weights": ("weight.ATTRIBUTE", "How much that attribute counts. The default is 1."),
    }
    return [
        {"in": "query", "schema": schema, "name": name, "description": text, **spread}
        for option, schema in options.items()
        for name, text in [described.get(option, (option, schema.get("description", "")))]
    ]


@by_url.get("/retrieve", response_model=Results, openapi_extra={"parameters": _url_parameters()})
def retrieve(request: Request) -> Response:
    """The textures nearest to the given values, as in `?contrast=8&roughness=rough&k=5`."""
    query = parse_query(request.query_params.multi_items())
    return _json(as_results(_searcher(request).search(query)))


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
        try:
            answers.append(as_results(_searcher(request).search(query)))
        except TexsenseError as error:
            error.field = f"queries.{number}.{error.field}"
            raise
    return _json({"answers": answers})


@router.get("/vectors", response_model=Vectors)
def vectors(
    request: Request,
    group: str = "all",
    source: Literal["any", "rated"] = "any",
    study: str | None = None,
    collection: Annotated[list[str] | None, Parameter()] = None,
    label: Annotated[list[str] | None, Parameter()] = None,
    id: Annotated[list[int] | None, Parameter()] = None,
    limit: Annotated[int, Parameter(ge=1, le=MAX_RESULTS)] = 1000,
    offset: int = 0,
) -> Response:
    """Every texture's raw and normalized values, by id."""
    filters = [pair for pair in request.query_params.multi_items() if pair[0] != "limit"]
    return _json(as_vectors(_searcher(request).search(parse_query([*filters, ("k", limit)]))))


def _searcher(request: Request) -> Searcher:
    searcher: Searcher = request.app.state.searcher
    return searcher


def _json(content: Any) -> Response:
    """Skips FastAPI's check of the answer, which would cost more than the search."""
    return Response(to_json(content), media_type="application/json")
