import json
from pathlib import Path
from typing import Annotated

import typer

from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_result
lazy from texsense.runtime.jobs.queue import submit
lazy from texsense.runtime.library import Library
lazy from texsense.runtime.logs import start_logging
lazy from texsense.runtime.settings import load_settings
lazy from texsense.web import server
lazy from texsense.workflows.demo import demo_request, demo_settings
lazy from texsense.workflows.upkeep import start_upkeep
lazy from texsense.workflows.worker import work_until_stopped

app = typer.Typer()

Host = Annotated[str, typer.Option(help="Other than on loopback, searching needs the token too.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


@app.command()
def demo(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    train: Annotated[bool, typer.Option(help="Train a classifier in the background.")] = True,
    as_json: AsJson = False,
) -> None:
    """Serve 600 generated textures, apart from your library."""
    library = Library(demo_settings(load_settings()))
    submit(library, demo_request(train=train))
    _serve(library, host, port, is_demo=True, with_link=True, as_json=as_json)


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    link: Annotated[bool, typer.Option(help="Print the sign-in link, with the token.")] = True,
    as_json: AsJson = False,
) -> None:
    """Serve the pages and the API for your library."""
    _serve(open_library(), host, port, is_demo=False, with_link=link, as_json=as_json)


@app.command()
def worker(
    alive_file: Annotated[
        Path | None, typer.Option(help="Touched every 5 s while the database answers.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run queued jobs, with no web server."""
    library = open_library()
    start_logging(library.settings)
    start_upkeep(library, alive_file=alive_file)
    print_result({"status": "working"}, "Waiting for jobs. Ctrl-C stops.", as_json=as_json)
    work_until_stopped(library)


def _serve(
    library: Library, host: str, port: int, *, is_demo: bool, with_link: bool, as_json: bool
) -> None:
    def announce(url: str, link: str) -> None:
        result, message = {"url": url}, f"Texsense is at {url}"
        if with_link:
            result["sign_in"] = link
            message += f"\nOpen this link to sign in (Ctrl-C stops):\n\n    {link}\n"
        print(json.dumps(result) if as_json else message, flush=True)

    start_upkeep(library)
    server.serve(library, host, port, is_demo=is_demo, announce=announce)
