from fastapi import Request
from pydantic import BaseModel

from texsense.search.query import Query
from texsense.web.access import Access
from texsense.web.routing import guarded_router

router = guarded_router(Access.OPEN, tag="Health")
routers = [router]


class Health(BaseModel):
    status: str


@router.get("/healthz")
async def is_alive() -> Health:
    """Answers as long as the process does."""
    return Health(status="alive")


@router.get("/readyz")
def is_ready(request: Request) -> Health:
    """Answers once the library has loaded and can be searched."""
    request.app.state.searcher.search(Query(k=1))
    return Health(status="ready")
