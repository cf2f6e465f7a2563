from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from texsense.search.query import Query
from texsense.web.access import Access
from texsense.web.routing import guarded_router

router = guarded_router(Access.OPEN, tag="Health")
monitoring = guarded_router(Access.METRICS, tag="Health")
routers = [router, monitoring]


class Health(BaseModel):
    status: str


@router.get("/healthz")
async def is_alive() -> Health:
    """Answers as long as the process does."""
    return Health(status="alive")


@router.get("/readyz")
def is_ready(request: Request) -> Health:
    """Answers once the library has loaded, and with 503 while its database is away."""
    request.app.state.searcher.search(Query(k=1))
    return Health(status="ready")


@monitoring.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """Requests, their durations, jobs and workers, for Prometheus."""
    text = generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
