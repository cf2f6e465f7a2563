"""A limit on a request's line and headers, which uvicorn would gather without end."""

from fastapi.responses import JSONResponse
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from texsense.errors import TooLarge

MAX_HEAD_KB = 256

_ERROR = TooLarge(
    f"The request's URL and headers are over the limit of {MAX_HEAD_KB} KB.",
    field="headers",
    mend="Send less in them. POST /retrieve takes long queries.",
)
_BODY = bytes(JSONResponse({"error": _ERROR.describe()}).body)
_REFUSAL = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\nconnection: close\r\n"
    b"content-type: application/json\r\ncontent-length: %d\r\n\r\n%b" % (len(_BODY), _BODY)
)


class LimitedHeads(HttpToolsProtocol):
    # Bytes since the parser last handed something on, so it covers trailers too.
    _held = 0

    def data_received(self, data: bytes | memoryview) -> None:
        self._held += len(data)
        super().data_received(data)
        if self._held > MAX_HEAD_KB * 1024:
            self.transport.write(_REFUSAL)
            self.transport.close()

    def on_headers_complete(self) -> None:
        self._held = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._held = 0
        super().on_body(body)
