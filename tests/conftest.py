import gc
import os
import shutil
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path

import hypothesis
import pytest
from threadpoolctl import threadpool_limits

from tests.forking.client import PRELOADED, SELDOM_NEEDED, running_fork_server
from tests.postgres import create_database, running_postgres
from tests.remembering import quick_app, remember_import_features
from tests.s3 import s3_server  # noqa: F401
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
# Tests start hundreds of processes, side by side. Each should compile nothing and keep to a core.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
threadpool_limits(1)  # NumPy is loaded here already
if hasattr(os, "nice"):
    os.nice(19)  # a server's worker lowers its own priority, and other tests would starve it
remember_import_features()

# Their files take longest. Begun last, one would keep the run waiting while the other cores idle.
SLOW_FOLDERS = ("faults", "deployment", "browser", "guides", "runtime", "backup", "workflows")


def pytest_configure(config):
    config.add_cleanup(gc.unfreeze)  # or triton reports its frozen objects as leaks
    if sys.platform == "linux" and not hasattr(config, "workerinput"):
        whole_suite = config.getoption("numprocesses")
        stack = ExitStack()
        stack.enter_context(running_fork_server(PRELOADED + (SELDOM_NEEDED if whole_suite else [])))
        config.add_cleanup(stack.close)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One to spare, since tests also wait for servers and clocks."""
    return os.cpu_count() + 1


def pytest_collection_modifyitems(items):
    slow = tuple(f"tests/{folder}/" for folder in SLOW_FOLDERS)
    items.sort(key=lambda item: not item.nodeid.startswith((*slow, "tests/test_packaging")))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Imports leave millions of lasting objects, which each full collection would walk again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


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

    def make(*, migrated=True, **overrides):
        """Copying a migrated database is much quicker than migrating."""
        data_dir = tmp_path / f"library_{uuid.uuid4().hex}"
        url = None
        if server:
            template = request.getfixturevalue("postgres_template") if migrated else "template1"
            url = create_database(server, data_dir.name, template)
        elif migrated:
            shutil.copytree(request.getfixturevalue("sqlite_template"), data_dir)
        return Settings(data_dir=data_dir, database_url=url, token=TOKEN, **overrides)

    return make


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    Library(Settings(data_dir=folder)).close()
    return folder


@pytest.fixture(scope="session")
def postgres_template(postgres_server, tmp_path_factory):
    url = create_database(postgres_server, "migrated")
    Library(Settings(data_dir=tmp_path_factory.mktemp("template"), database_url=url)).close()
    return "migrated"


@pytest.fixture
def library(new_settings):
    opened = Library(new_settings())
    yield opened
    opened.close()


@pytest.fixture
def client(library):
    """The API in this process, signed in, with no worker."""
    from fastapi.testclient import TestClient

    headers = {"Authorization": f"Bearer {TOKEN}"}
    return TestClient(quick_app(library), base_url="http://localhost", headers=headers)
