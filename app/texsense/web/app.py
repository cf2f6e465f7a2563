from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI

from texsense.runtime.child import SupervisedChild
from texsense.runtime.library import Library
from texsense.runtime.logs import run_with_logging
from texsense.runtime.tokens.owner import owner_token
from texsense.search.searcher import Searcher
from texsense.search.similar import SimilarFinder
from texsense.web.access import AccessPolicy
from texsense.web.errors import ErrorAnswer, install_error_handlers
from texsense.web.headers import DefaultHeaders
from texsense.web.metrics import Metrics
from texsense.web.observing import Observer
from texsense.web.rate import RateLimit
from texsense.web.routes import (
    benchmarks,
    classifiers,
    estimates,
    evaluations,
    exploring,
    health,
    imports,
    jobs,
    pages,
    participate,
    ratings,
    search,
    session,
    shortlists,
    similar,
    statistics,
    studies,
    textures,
    tokens,
)
from texsense.web.site import site
from texsense.web.turns import Turns
from texsense.workflows.worker import serve_as_child


def create_app(
    library: Library, *, bound_to_loopback: bool = True, is_demo: bool = False
) -> FastAPI:
    settings = library.settings
    app = FastAPI(
        title="Texsense",
        version=version("texsense"),
        description="Find textures by how they look to people, and classify them. "
        "Send the token as `Authorization: Bearer TOKEN`.",
        openapi_url=None,  # a guarded route serves it
        responses={"4XX": {"model": ErrorAnswer, "description": "The field, cause and mend."}},
        lifespan=_with_worker,
    )
    app.state.library = library
    app.state.searcher = Searcher(library)
    app.state.similar = SimilarFinder(library, app.state.searcher)
    app.state.dropped_images = Turns()
    app.state.is_demo = is_demo
    app.state.policy = AccessPolicy(library, owner_token(settings), bound_to_loopback)
    app.state.rate_limit = RateLimit(settings.requests_per_minute)
    app.state.metrics = Metrics(library)
    for module in (
        search,
        exploring,
        similar,
        estimates,
        classifiers,
        textures,
        shortlists,
        imports,
        ratings,
        statistics,
        studies,
        participate,
        evaluations,
        benchmarks,
        jobs,
        session,
        tokens,
        health,
        pages,
    ):
        for router in module.routers:
            app.include_router(router)
    app.mount("/static", site)
    app.add_middleware(Observer, app.state.metrics)
    app.add_middleware(DefaultHeaders)
    install_error_handlers(app)
    return app


@asynccontextmanager
async def _with_worker(app: FastAPI) -> AsyncIterator[None]:
    main = partial(run_with_logging, serve_as_child)
    with (
        SupervisedChild(main, app.state.library.settings) as app.state.worker,
        app.state.searcher.keeping_up(),
    ):
        yield
