"""Reads the images of a request to classify, claiming room for them as they arrive."""

import asyncio
from collections.abc import Callable

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message

from texsense.classifiers.backlog import MAX_REQUEST_IMAGES
from texsense.errors import BadInput, TooLarge

_SILENCE_SECONDS = 30

_FILES = {
    "type": "array",
    "items": {"type": "string", "format": "binary"},
    "maxItems": MAX_REQUEST_IMAGES,
}
_FORM = {"type": "object", "required": ["file"], "properties": {"file": _FILES}}
IMAGES_BODY = {
    "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}
}


async def read_images(
    request: Request, claim: Callable[..., None]
) -> tuple[list[str], list[bytes]]:
    """The files' names and contents. `claim` raises when the server is full."""

    async def receive() -> Message:
        # A stalled upload must not keep the room that it has claimed.
        message = await asyncio.wait_for(request.receive(), _SILENCE_SECONDS)
        claim(bytes=len(message.get("body", b"")))
        return message

    try:
        async with Request(request.scope, receive).form(max_files=MAX_REQUEST_IMAGES) as form:
            files = [_image_file(field, value) for field, value in form.multi_items()]
            if not files:
                raise _malformed("file", "The request holds no image.")
            claim(requests=1, images=len(files))
            return [file.filename or "" for file in files], [await file.read() for file in files]
    except (TimeoutError, ClientDisconnect) as error:
        raise BadInput("The upload broke off.", field="file", mend="Send it again.") from error
    except HTTPException as error:
        if error.detail.startswith("Too many files"):
            raise TooLarge(
                f"The request is over the limit of {MAX_REQUEST_IMAGES} images.",
                field="file",
                mend="Send them in several requests.",
            ) from error
        raise


def _image_file(field: str, value: UploadFile | str) -> UploadFile:
    if field != "file":
        raise _malformed(field, f"There is no form field {field[:40]!r}.")
    if not isinstance(value, UploadFile):
        raise _malformed(field, "The field 'file' holds text, not a file.")
    return value


def _malformed(field: str, cause: str) -> BadInput:
    mend = "Send each image as the multipart field 'file', and name the model in the URL: ?model=N."
    return BadInput(cause, field=field, mend=mend)
