"""Jobs across real processes, some of which die."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support import (
    TEXSENSE,
    cli_json,
    environment,
    finished_job,
    running_server,
    wait_for,
    write_images,
)
from texsense.catalog.browse import list_textures
from texsense.runtime.jobs.queue import live_executors, worker_is_up
from texsense.runtime.jobs.records import list_jobs
from texsense.runtime.tables import executors

COUNT = 400


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return write_images(tmp_path_factory.mktemp("many"), [f"{n}.png" for n in range(COUNT)])


def begin_import(library, folder, **options):
    """Returns once some of it is stored."""
    process = subprocess.Popen([TEXSENSE, "import", folder], env=environment(library), **options)
    wait_for(lambda: any(job.done > 110 for job in list_jobs(library, kind="import")))
    return process


def skip_the_silence(library):
    with library.database.write() as connection:
        connection.execute(sa.update(executors).values(heartbeat_at=0))


def test_a_killed_import_resumes_in_the_next_server(library, many):
    process = begin_import(library, many)
    process.kill()
    process.wait()
    (job,) = list_jobs(library)
    assert job.status == "running"
    skip_the_silence(library)
    with running_server(library) as server:
        result = finished_job(server.client, {"id": job.id})["result"]
    assert result["added"] + result["unchanged"] == list_textures(library)[0] == COUNT
    assert result["added"] >= COUNT - 100


def test_ctrl_c_cancels_and_keeps_what_was_stored(library, many):
    process = begin_import(library, many, stderr=subprocess.PIPE)
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode != 0
    assert [job.status for job in list_jobs(library)] == ["cancelled"]
    assert 100 <= list_textures(library)[0] < COUNT
    assert live_executors(library) == {}


def test_a_command_uses_the_servers_worker_which_is_restarted(library, tmp_path):
    with running_server(library) as server:
        wait_for(lambda: worker_is_up(library))
        pid = server.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children")
        if children.exists():
            first = set(live_executors(library))
            for child in children.read_text().split():
                if "spawn_main" in Path(f"/proc/{child}/cmdline").read_text():
                    os.kill(int(child), signal.SIGKILL)
            wait_for(lambda: set(live_executors(library)) - first)
        assert cli_json(library, "import", write_images(tmp_path / "f", ["a.png"]))["added"] == 1
        assert server.client.get("/retrieve?contrast=5").json()["total"] == 1


def test_a_command_stands_in_for_a_worker_that_stops(library, many):
    worker = subprocess.Popen([TEXSENSE, "worker"], env=environment(library))
    try:
        wait_for(lambda: worker_is_up(library))
        command = begin_import(library, many)
    finally:
        worker.terminate()
    assert worker.wait(30) == 0
    assert command.wait(60) == 0
    assert list_textures(library)[0] == COUNT
