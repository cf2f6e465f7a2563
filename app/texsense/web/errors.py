"""Every failure leaves in one shape: {"error": {"field", "cause", "mend"}}."""

import sqlalchemy as sa
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from texsense.errors import BadInput, TexsenseError, Unavailable

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
_REFERENCE = "/docs describes every route."


class Problem(BaseModel):
    field: str | None
    cause: str
    mend: str | None


class ErrorAnswer(BaseModel):
    error: Problem


def install_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(TexsenseError)
    async def ours(_request: Request, error: TexsenseError) -> JSONResponse:
        return _answer(error, error.status)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        field = ".".join(str(part) for part in problem["loc"][1:]) or problem["loc"][0]
        return _answer(BadInput(f"{field}: {problem['msg']}.", field=field, mend=_REFERENCE), 422)

    @app.exception_handler(HTTPException)
    async def frameworks(_request: Request, error: HTTPException) -> JSONResponse:
        mend = "Send less at a time." if error.status_code == 413 else _REFERENCE
        answer = _answer(TexsenseError(error.detail, mend=mend), error.status_code)
        answer.headers.update(error.headers or {})
        return answer

    @app.exception_handler(sa.exc.OperationalError)
    async def database_down(_request: Request, _error: Exception) -> JSONResponse:
        return _answer(Unavailable("The database can't be used now.", mend="Try again."), 503)

    @app.exception_handler(Exception)
    async def fault(_request: Request, _error: Exception) -> JSONResponse:
        return _answer(TexsenseError("Texsense hit a fault.", mend="Its log has more."), 500)


def _answer(error: TexsenseError, status: int) -> JSONResponse:
    return JSONResponse({"error": error.describe()}, status, headers=_HEADERS.get(status))
