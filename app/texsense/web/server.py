"""Binds the port, says how to sign in, and serves."""

import socket
import sys
from collections.abc import Callable
from urllib.parse import quote

from texsense.errors import BadInput
from texsense.runtime.imports import lasting_imports
from texsense.runtime.library import Library
from texsense.runtime.logs import start_logging

# How long requests under way may take to finish, once the server is told to stop.
_GRACE_SECONDS = 20
# A search lets go of the interpreter a hundred times, and each time waits out a busy thread's turn.
_TURN_SECONDS = 0.0005


def serve(
    library: Library, host: str, port: int, *, is_demo: bool, announce: Callable[[str, str], None]
) -> None:
    """`announce` gets the server's URL and its sign-in link."""
    with lasting_imports():
        import uvicorn

        from texsense.web.access import is_loopback
        from texsense.web.app import create_app
        from texsense.web.heads import LimitedHeads

    start_logging(library.settings)
    sys.setswitchinterval(_TURN_SECONDS)
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        app = create_app(library, bound_to_loopback=is_loopback(address), is_demo=is_demo)
        shown = (
            "localhost" if address in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        )
        url = f"http://{shown}:{port}"
        announce(url, f"{url}/signin?token={quote(app.state.policy.token, safe='')}")
        # Not uvicorn's access log, which would hold addresses, tokens and participants' links.
        config = uvicorn.Config(
            app,
            http=LimitedHeads,
            access_log=False,
            log_config=None,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise BadInput(
            f"Can't listen on {host}:{port}: {error.strerror}.",
            field="port",
            mend="Choose another with --port or --host.",
        ) from error
