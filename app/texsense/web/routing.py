"""Routers whose routes check rate, access, parameter names and size before any body is read."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response, UploadFile, params
from fastapi.routing import APIRoute

from texsense.errors import BadInput
from texsense.web.access import Access
from texsense.web.bodies import MEGABYTE as MEGABYTE
from texsense.web.bodies import limited, read_files

# One search asks for a whole grid of thumbnails, and a refused probe would restart the server.
_UNCOUNTED = ("/textures/{id}/thumbnail", "/healthz", "/readyz")


def guarded_router(
    access: Access,
    *,
    tag: str,
    max_body_mb: int | None = 1,
    checks_own_parameters: bool = False,
) -> APIRouter:
    """With `max_body_mb=None` the limit is the TEXSENSE_MAX_UPLOAD_MB setting."""

    class GuardedRoute(APIRoute):
        required_access = access

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()
            known = sorted(parameter.alias for parameter in self.dependant.query_params)
            bodies = [parameter.field_info for parameter in self.dependant.body_params]
            files = next((body for body in bodies if isinstance(body, params.File)), None)

            async def guarded(request: Request) -> Response:
                state = request.app.state
                if self.path not in _UNCOUNTED and not state.policy.is_at_home(request):
                    state.rate_limit.take(request.client.host if request.client else "")
                if access is not Access.OPEN:
                    await state.policy.identify(request)
                    state.policy.check(request, access)
                _refuse_null_characters(request)
                only_reads = request.method in ("GET", "HEAD")
                if not (checks_own_parameters and only_reads):
                    _refuse_unknown_parameters(request, known)
                if not only_reads:
                    request = limited(request, max_body_mb or state.library.settings.max_upload_mb)
                if files:
                    await read_files(request, many=files.annotation is not UploadFile)
                try:
                    return await handle(request)
                except BadInput as error:
                    if access is Access.SEARCH and not state.policy.allows(request, Access.OWNER):
                        _name_no_studies(error)
                    raise

            return guarded

    return APIRouter(route_class=GuardedRoute, tags=[tag])


def _name_no_studies(error: BadInput) -> None:
    """The mend lists them, and an import is named after its file, which may name a rater."""
    if (error.field or "").rpartition(".")[2] == "study":
        error.mend = "Ask the library's owner for its name."


def _refuse_null_characters(request: Request) -> None:
    if b"%00" in request.scope["query_string"] or "\0" in request.scope["path"]:
        raise BadInput("The URL holds a null character.", field="url", mend="Remove %00.")


def _refuse_unknown_parameters(request: Request, known: list[str]) -> None:
    for name in request.query_params:
        if name not in known:
            raise BadInput(
                f"There is no parameter {name!r}.",
                field=name,
                mend=f"This route takes {', '.join(known) or 'none'}.",
            )
