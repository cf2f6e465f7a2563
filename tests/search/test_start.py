"""What the server and the search command import before they answer."""

import re
import subprocess
import sys

import pytest

from tests.support import environment, import_path, write_images
from texsense.runtime.library import Library

HEAVY = {"torch", "pandas", "matplotlib", "scipy", "sklearn", "dbos", "alembic"}
COMMAND = "from texsense.cli.main import main; main()"
SERVER = """
from fastapi.testclient import TestClient
from texsense.cli.library import open_library
from texsense.web.app import create_app
client = TestClient(create_app(open_library()), base_url="http://localhost")
assert client.get("/retrieve?contrast=8").json()["total"] == 2
"""


def imported(data_dir, *args):
    command = [sys.executable, "-X", "importtime", "-c", *args]
    ran = subprocess.run(command, env=environment(data_dir), capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-2000:]
    return set(re.findall(r"^import time:.*\| +(\w+)", ran.stderr, re.MULTILINE))


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_search_needs_nothing_heavy(new_settings, tmp_path):
    library = Library(new_settings())
    import_path(library, write_images(tmp_path / "set", ["a.png", "b.png"]))
    library.close()
    for args in ([SERVER], [COMMAND, "search", "contrast=8"]):
        modules = imported(library, *args)
        assert "numpy" in modules
        assert not modules & HEAVY


def test_help_needs_no_library(tmp_path):
    modules = imported(tmp_path, COMMAND, "--help")
    assert "typer" in modules
    assert not modules & (HEAVY | {"numpy", "sqlalchemy", "pydantic", "PIL"})
