import subprocess
import sys

import pytest

from tests.faults import work
from tests.faults.disk import Disk
from tests.faults.traps import Traps
from tests.support import running_server
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings


@pytest.fixture
def traps(tmp_path):
    if sys.platform != "linux":
        pytest.skip("These tests watch processes through /proc")
    made = Traps(tmp_path / "traps")
    yield made
    made.release()


@pytest.fixture
def disk(tmp_path):
    """A real file system that is small enough to fill."""
    (folder := tmp_path / "disk").mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("Mounting a tmpfs takes root, outside a container")
    yield Disk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """What the work leaves when nothing goes wrong."""
    folder = tmp_path_factory.mktemp("undisturbed")
    library = Library(Settings(data_dir=folder / "data"))
    work.stock(library, folder)
    with running_server(library) as server:
        client = server.client
        work.accepted(work.answer(client, work.enrol(client), work.ANSWERS))
        work.accepted(work.send_table(client))
        started = [work.upload(client, name) for name in work.UPLOADS]
        for response in started + [work.train(client, name) for name in work.MODELS]:
            work.result_of(client, work.accepted(response))
        rows, numbers = work.outcome(library, client)
    library.close()
    counts = {name: len(each) for name, each in rows.items() if name != "imports"}
    assert counts == {"textures": 124, "table": 64, "answers": 6, "answered": 6, "models": 2}
    return rows, numbers
