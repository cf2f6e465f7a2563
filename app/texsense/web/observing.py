"""Gives each request an id, then counts and logs it by its route's template.

The path, the query, the headers and the caller's address are never recorded: they hold tokens,
participants' links and what would identify a participant.
"""

import logging
import re
import secrets
import time
from http import HTTPMethod

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from texsense.runtime.logs import request_id
from texsense.web.errors import fault_answer
from texsense.web.metrics import Metrics

_SOUND_ID = re.compile(rb"[A-Za-z0-9-]{8,64}")

logger = logging.getLogger("texsense.requests")


class Observer:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status, fault = time.perf_counter(), 0, None
        identifier = _id_of(scope)
        earlier = request_id.set(identifier.decode())

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", identifier)]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except Exception as error:
            fault = error
            if status:
                # The server drops the connection of an unfinished answer. Raising would also
                # have it log the error, with the secrets that are blanked here.
                return None
            await fault_answer()(scope, receive, send_with_id)
        finally:
            status = 500 if fault or not status else status
            self._record(scope, status, time.perf_counter() - began, fault)
            request_id.reset(earlier)
        return None

    def _record(self, scope: Scope, status: int, seconds: float, fault: Exception | None) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.count(method, route, status, seconds)
        level = logging.ERROR if status == 500 else logging.INFO
        if logger.isEnabledFor(level):
            fields = {"method": method, "route": route, "status": status}
            fields["ms"] = round(seconds * 1000, 1)
            extra = {"fields": fields, "secrets": _secrets_in(Request(scope)) if fault else ()}
            logger.log(level, "Request", exc_info=fault, extra=extra)


def _id_of(scope: Scope) -> bytes:
    """A proxy's id is kept, so that the two logs can be joined."""
    for name, value in scope["headers"]:
        if name == b"x-request-id" and _SOUND_ID.fullmatch(value):
            return bytes(value)
    return secrets.token_hex(8).encode()


def _secrets_in(request: Request) -> list[str]:
    """What an error's message might quote."""
    found = [
        request.path_params.get("key"),
        request.query_params.get("token"),
        request.headers.get("authorization", "").rpartition(" ")[2],
        *request.cookies.values(),
        request.client and request.client.host,
    ]
    return [text for text in found if text and len(text) > 2]
