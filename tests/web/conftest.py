import pytest

from tests.support import TOKEN
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
from texsense.web.app import create_app


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """One for a module, with no worker, since its routes are slow to build."""
    library = Library(Settings(data_dir=tmp_path_factory.mktemp("data"), token=TOKEN))
    yield create_app(library)
    library.close()
