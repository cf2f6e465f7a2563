import pytest

from texsense.runtime.library import Library
from texsense.runtime.settings import Settings


@pytest.fixture
def sqlite_library(tmp_path):
    """For what does not depend on the database."""
    opened = Library(Settings(data_dir=tmp_path / "data"))
    yield opened
    opened.close()
