"""What helps to phrase a search: colours, words, the sliders' scales and the map."""

from typing import Annotated, Literal

from fastapi import Query as Parameter
from fastapi import Request, Response
from pydantic import BaseModel

from texsense.ratings.attributes import list_attributes
from texsense.search.map import DEFAULT_LIMIT, MAX_LIMIT, Map, Window, describe_map
from texsense.search.scales import Scales, describe_scales
from texsense.search.words import Vocabulary, describe_vocabulary
from texsense.vision.colour import SWATCHES
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.routes.search import Names, json_response, searcher_of, url_query
from texsense.web.routing import guarded_router

router = guarded_router(Access.SEARCH, tag="Search")
routers = [router]

_Edge = Annotated[float, Parameter(ge=-1e6, le=1e6, description="An edge of the window.")]


class Colour(BaseModel):
    name: str
    hex: str


@router.get("/colours")
async def colours() -> Items[Colour]:
    """The names that `colour=` takes, each with a swatch."""
    return Items(items=[Colour(name=name, hex=swatch) for name, swatch in SWATCHES.items()])


@router.get("/vocabulary", response_model=Vocabulary)
def vocabulary(library: CurrentLibrary) -> Response:
    """The words that `words=` understands, with the values that each sets."""
    with library.database.read() as connection:
        return json_response(describe_vocabulary(list_attributes(connection)))


@router.get("/scales", response_model=Scales)
def scales(
    request: Request,
    group: str = "all",
    source: Literal["any", "rated"] = "any",
    study: str | None = None,
    collection: Names = None,
    label: Names = None,
    colour: Names = None,
) -> Response:
    """For each attribute, a histogram over 1 to 9 and example textures from low to high."""
    with searcher_of(request).select(url_query(request)) as selection:
        return json_response(describe_scales(selection))


@router.get("/map", response_model=Map)
def perceptual_map(
    request: Request,
    group: str = "all",
    source: Literal["any", "rated"] = "any",
    study: str | None = None,
    collection: Names = None,
    label: Names = None,
    colour: Names = None,
    x0: _Edge = 0,
    y0: _Edge = 0,
    x1: _Edge = 1,
    y1: _Edge = 1,
    limit: Annotated[
        int, Parameter(description=f"The most to give, up to {MAX_LIMIT}.")
    ] = DEFAULT_LIMIT,
) -> Response:
    """Textures on the first two principal components, spread evenly over a window in 0 to 1."""
    query = url_query(request, without=(*Window._fields, "limit"))
    with searcher_of(request).select(query) as selection:
        return json_response(describe_map(selection, Window(x0, y0, x1, y1), limit))
