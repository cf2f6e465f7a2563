"""The pages hold no data: they fetch it, so they can be open to anyone."""

from collections.abc import Callable

from fastapi import Request, Response
from pydantic_core import to_json

from texsense.web.access import Access
from texsense.web.openapi import describe_api
from texsense.web.routing import guarded_router
from texsense.web.site import site

PAGES = {
    "/": "search",
    "/explore": "map",
    "/library": "library",
    "/shortlist": "shortlist",
    "/add": "add",
    "/trust": "trust",
    "/identify": "identify",
    "/lab": "lab",
    "/agreement": "agreement",
    "/evaluate": "evaluate",
    "/compare": "compare",
    "/docs": "docs",
}

pages = guarded_router(Access.OPEN, tag="Pages", checks_own_parameters=True)
description = guarded_router(Access.SEARCH, tag="Pages")
routers = [pages, description]


def _sender(page: str) -> Callable[[], Response]:
    return lambda: site.page(page)


for path, page in PAGES.items():
    pages.add_api_route(path, _sender(page), name=page, include_in_schema=False)


@description.get("/openapi.json", include_in_schema=False)
def api_description(request: Request) -> Response:
    state = request.app.state
    if not hasattr(state, "description"):
        state.description = to_json(describe_api(request.app))
    return Response(state.description, media_type="application/json")
