"""Every failure leaves in one shape: {"error": {"field", "cause", "mend"}}."""

import logging

import sqlalchemy as sa
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from texsense.errors import BadInput, TexsenseError, Unavailable
from texsense.runtime.failures import (
    DATABASE_FAILURES,
    StoreFailure,
    explain_failure,
    first_line,
    is_disk_full,
)
from texsense.runtime.logs import request_id

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
_REFERENCE = "/docs describes every route."
_MENDS = {413: "Send less at a time.", 429: "Wait as long as Retry-After says."}

logger = logging.getLogger(__name__)


class Problem(BaseModel):
    field: str | None
    cause: str
    mend: str | None


class ErrorAnswer(BaseModel):
    error: Problem


def install_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(TexsenseError)
    async def ours(_request: Request, error: TexsenseError) -> JSONResponse:
        if is_disk_full(error):
            return _disk_full_answer()
        return _answer(error, error.status)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        field = ".".join(str(part) for part in problem["loc"][1:]) or problem["loc"][0]
        return _answer(BadInput(f"{field}: {problem['msg']}.", field=field, mend=_REFERENCE), 422)

    @app.exception_handler(HTTPException)
    async def frameworks(_request: Request, error: HTTPException) -> JSONResponse:
        if is_disk_full(error):  # FastAPI blames the body for any failure to keep it
            return _disk_full_answer()
        mend = _MENDS.get(error.status_code, _REFERENCE)
        answer = _answer(TexsenseError(error.detail, mend=mend), error.status_code)
        answer.headers.update(error.headers or {})
        return answer

    async def storage_failed(_request: Request, error: Exception) -> JSONResponse:
        if is_disk_full(error):
            return _disk_full_answer()
        if (known := explain_failure(error)) is None:
            raise error
        logger.warning("The database or the store failed: %s", first_line(error))
        return _answer(known, known.status)

    for failure in (*DATABASE_FAILURES, sa.exc.DatabaseError, OSError, StoreFailure):
        app.add_exception_handler(failure, storage_failed)


def fault_answer() -> JSONResponse:
    mend = f"Its log has more, under the request id {request_id.get()}."
    return _answer(TexsenseError("Texsense hit a fault.", mend=mend), 500)


def _disk_full_answer() -> JSONResponse:
    logger.error("The disk is full")
    mend = "Try again once its owner has made room."
    return _answer(Unavailable("The server's disk is full.", mend=mend), 503)


def _answer(error: TexsenseError, status: int) -> JSONResponse:
    return JSONResponse({"error": error.describe()}, status, headers=_HEADERS.get(status))
