"""A server in this process and with no worker, which saves starting two more.

A test module takes it by importing both fixtures, and runs its jobs itself.
"""

import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import uvicorn

from tests.remembering import quick_app
from tests.support import TOKEN, Server, wait_for
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings


@pytest.fixture(scope="module")
def library(library_folder):
    opened = Library(Settings(data_dir=library_folder, token=TOKEN))
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def server(library):
    served = uvicorn.Server(uvicorn.Config(quick_app(library), lifespan="off", log_config=None))
    listener = socket.create_server(("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with ThreadPoolExecutor() as thread, httpx.Client(base_url=url, headers=headers) as client:
        thread.submit(served.run, [listener])
        try:
            wait_for(lambda: served.started)
            yield Server(url, TOKEN, client, None)
        finally:
            served.should_exit = True
