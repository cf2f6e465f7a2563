"""Bounds on a request's body, which hold while it arrives."""

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException as FrameworkError
from starlette.requests import ClientDisconnect
from starlette.types import Message

from texsense.errors import BadInput, TooLarge

MEGABYTE = 1024 * 1024
MAX_FILES = 1000

# Text is always refused. This much of it is read, so that the refusal can name its field.
_TEXT_FIELDS = 16
_HOW_TO_SEND = "Send files as the multipart field 'file', and options in the URL."


def limited(request: Request, megabytes: int) -> Request:
    # An HTTPException, since FastAPI turns any other error while it reads a body into a 400.
    refusal = HTTPException(413, f"The request is over this route's limit of {megabytes} MB.")
    if int(request.headers.get("content-length", 0)) > megabytes * MEGABYTE:
        raise refusal
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > megabytes * MEGABYTE:
            raise refusal
        return message

    return Request(request.scope, receive)


async def read_files(request: Request, *, many: bool) -> None:
    """The request keeps them. FastAPI would drop a second file, or an option sent beside them."""
    most = MAX_FILES if many else 1
    try:
        form = await request.form(max_files=most, max_fields=_TEXT_FIELDS)
    except (ClientDisconnect, ValueError) as error:
        cause = "The upload broke off, or is not a multipart form."
        raise BadInput(cause, field="file", mend="Send it again.") from error
    except FrameworkError as error:
        if not error.detail.startswith("Too many files"):
            raise
        cause = f"The request is over the limit of {most:,} {'files' if many else 'file'}."
        raise TooLarge(cause, field="file", mend="Send them in several requests.") from error
    for name, value in form.multi_items():
        if name != "file" or not isinstance(value, UploadFile):
            await form.close()
            problem = "holds text, not a file" if name == "file" else "is unknown"
            cause = f"The form field {name[:40]!r} {problem}."
            raise BadInput(cause, field=name[:40], mend=_HOW_TO_SEND)
