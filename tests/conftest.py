import os
import uuid
from pathlib import Path

import hypothesis
import psycopg
import pytest

from tests.postgres import running_postgres
from tests.support import NO_BACKBONE, TOKEN, missing
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

REAL_DATA = os.environ.get("TEXSENSE_TEST_DATA")
for name in [name for name in os.environ if name.startswith("TEXSENSE_")]:
    if name != "TEXSENSE_TEST_DATA":
        del os.environ[name]  # never touch the developer's own library
os.environ |= NO_BACKBONE


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA or not Path(REAL_DATA).is_dir():
        missing("The folder of real images and ratings that TEXSENSE_TEST_DATA names")
    return Path(REAL_DATA).resolve()


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def new_settings(request, tmp_path):
    """Makes the settings of one more empty library, on each database in turn."""
    server = request.getfixturevalue("postgres_server") if request.param == "postgresql" else None

    def make(**overrides):
        name = f"library_{uuid.uuid4().hex}"
        if server:
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
        url = server and f"{server}/{name}"
        return Settings(data_dir=tmp_path / name, database_url=url, token=TOKEN, **overrides)

    return make


@pytest.fixture
def library(new_settings):
    opened = Library(new_settings())
    yield opened
    opened.close()


@pytest.fixture
def client(library):
    """The API in this process, signed in, with no worker."""
    from fastapi.testclient import TestClient

    from texsense.web.app import create_app

    headers = {"Authorization": f"Bearer {TOKEN}"}
    return TestClient(create_app(library), base_url="http://localhost", headers=headers)
