"""The log of a server or worker, on standard error: JSON lines, or sentences on a terminal."""

import json
import logging
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from typing import Any

from texsense.runtime.settings import Settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class Lines(logging.Formatter):
    """A record's `extra` may give `fields` to add, and `secrets` to blank out of its error."""

    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        fields: dict[str, Any] = {"request_id": request_id.get()} if request_id.get() else {}
        fields |= getattr(record, "fields", {})
        if record.exc_info and (error := record.exc_info[1]):
            fields["error"] = "".join(_account_of(error))
            for secret in getattr(record, "secrets", ()):
                fields["error"] = fields["error"].replace(secret, "[secret]")
        if not self._as_json:
            return " ".join([record.getMessage(), *(f"{k}={v}" for k, v in fields.items())])
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        head = {"time": time, "level": record.levelname.lower(), "logger": record.name}
        return json.dumps(head | {"message": record.getMessage()} | fields, default=str)


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Lines(as_json=not sys.stderr.isatty()))
    # Other packages stay at warnings, since below that they log URLs and addresses.
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("texsense").setLevel(settings.log_level.upper())
    logging.captureWarnings(True)


def run_with_logging(main: Callable[..., None], pipe: Connection, settings: Settings) -> None:
    """For a child process, which inherits no handlers."""
    start_logging(settings)
    try:
        main(pipe, settings)
    except Exception:
        logging.getLogger(__name__).exception("The worker failed")
        os._exit(1)  # its threads would keep it alive, and so from being restarted


def _account_of(error: BaseException) -> Iterator[str]:
    """Messages stop at their first line: SQLAlchemy and pydantic go on to quote the values."""
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in seen:
        first_line = str(cause).partition("\n")[0]
        yield f"{'Caused by ' if seen else ''}{type(cause).__name__}: {first_line}\n"
        yield from traceback.format_tb(cause.__traceback__)
        seen.append(cause)
        cause = cause.__cause__ or cause.__context__
