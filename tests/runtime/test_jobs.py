"""How commands and servers share jobs. test_workers.py has the workers' side."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

from tests.support import (
    cli_json,
    image_bytes,
    running_server,
    start_cli,
    wait_for,
    write_images,
)
from texsense.catalog.browse import list_textures
from texsense.runtime.jobs.presence import Member, beat
from texsense.runtime.jobs.queue import live_executors, worker_is_up
from texsense.runtime.jobs.records import list_jobs, update_job
from texsense.runtime.tables import executors

on_sqlite = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)


@contextmanager
def importing(library, folder, **options):
    with start_cli(library, "import", folder, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@on_sqlite
def test_ctrl_c_cancels_and_keeps_what_was_stored(library, tmp_path):
    (folder := tmp_path / "many").mkdir()
    content = image_bytes(0)  # copies are quick, once the first are recorded
    for number in range(5000):
        (folder / f"{number}.png").write_bytes(content)
    with importing(library, folder, stderr=subprocess.PIPE) as process:
        wait_for(lambda: list_textures(library)[0], 180)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode != 0
    assert [job.status for job in list_jobs(library)] == ["cancelled"]
    assert 100 <= list_textures(library)[0] < 5000
    assert live_executors(library) == {}


@on_sqlite
def test_a_command_uses_the_servers_worker_which_is_restarted(library, tmp_path):
    with running_server(library) as server:
        wait_for(lambda: worker_is_up(library))
        first = set(live_executors(library))
        os.kill(server.worker_pid(), signal.SIGKILL)
        second = wait_for(lambda: set(live_executors(library)) - first, 180)
        assert cli_json(library, "import", write_images(tmp_path / "f", ["a.png"]))["added"] == 1
        assert {job.executor_id for job in list_jobs(library, kind="import")} == second
        assert server.client.get("/retrieve?contrast=5").json()["total"] == 1


@pytest.mark.parametrize("why", ["dies", "does not see the files"])
def test_a_command_stands_in_for_a_worker_that(library, tmp_path, why):
    beat(library, Member("worker", takes_jobs=True, gpu=False, cores=1))
    with library.database.write() as connection:
        connection.execute(executors.update().values(heartbeat_at=executors.c.heartbeat_at + 600))
    with importing(library, write_images(tmp_path / "f", ["a.png"])) as command:
        (job,) = wait_for(lambda: list_jobs(library))
        assert job.status == "queued"
        if why == "dies":
            with library.database.write() as connection:
                connection.execute(executors.update().values(heartbeat_at=0))
        else:
            update_job(library, job.id, declined_by=["worker"])
        assert command.wait(180) == 0
    assert list_textures(library)[0] == 1
