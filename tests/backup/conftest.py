import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.backup.store_version import STORED, open_data_folder, own_settings
from texsense.estimates.staleness import is_up_to_date
from texsense.runtime.library import Library
from texsense.web.app import create_app
from texsense.workflows.backup.saving import back_up


@pytest.fixture(scope="session")
def app(original):
    """Building the routes takes longer than most of these tests."""
    return create_app(original.library)


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """The stored sample library, and a new backup of it. No test changes them."""
    folder = tmp_path_factory.mktemp("original")
    library = open_data_folder(max(STORED.iterdir()), folder / "data")
    is_up_to_date(library)  # which may note its finding in a table
    yield SimpleNamespace(library=library, backup=Path(back_up(library, folder).file))
    library.close()


@pytest.fixture(scope="session")
def blank(tmp_path_factory):
    """An empty data folder, which is quicker to copy than to migrate."""
    library = Library(own_settings(tmp_path_factory.mktemp("blank")))
    library.close()
    return library.settings.data_dir


@pytest.fixture
def empty(blank, tmp_path):
    """For what doesn't depend on the database."""
    library = Library(own_settings(shutil.copytree(blank, tmp_path / "empty")))
    yield library
    library.close()
