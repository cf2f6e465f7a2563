from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from tests.studies.people import stock
from tests.support import TOKEN
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.search.searcher import Searcher
from texsense.studies.dashboard import show_dashboard
from texsense.web.app import create_app


@pytest.fixture(scope="session")
def shared_app(tmp_path_factory):
    """Building the routes takes longer than most of these tests."""
    return create_app(Library(Settings(data_dir=tmp_path_factory.mktemp("unused"), token=TOKEN)))


@pytest.fixture
def lab(shared_app, library, tmp_path):
    """The API of a library with 20 linked textures."""
    stock(library, tmp_path, link=True)
    shared_app.state.library, shared_app.state.searcher = library, Searcher(library)
    shared_app.state.worker = SimpleNamespace(
        call=lambda _name, *args: ThreadPoolExecutor(1).submit(show_dashboard, library, *args)
    )
    headers = {"Authorization": f"Bearer {TOKEN}"}
    return TestClient(shared_app, base_url="http://localhost", headers=headers)
