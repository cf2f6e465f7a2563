from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.studies.people import stock
from texsense.studies.dashboard import show_dashboard


@pytest.fixture
def lab(client, library, tmp_path):
    """The API of a library with 20 linked textures."""
    stock(library, tmp_path, link=True)
    client.app.state.worker = SimpleNamespace(
        call=lambda _name, *args: ThreadPoolExecutor(1).submit(show_dashboard, library, *args)
    )
    return client
