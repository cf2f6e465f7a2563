"""Other tests rely on a forked command behaving like the real one."""

import os
import signal
import subprocess
from importlib.util import find_spec

import pytest

from tests.forking.client import PRELOADED, SELDOM_NEEDED
from tests.support import run_cli, running_server, start_cli, wait_for, write_images


def test_the_preloaded_modules_exist():
    assert [name for name in PRELOADED + SELDOM_NEEDED if not find_spec(name)] == []


@pytest.mark.parametrize("args", [["no-such-command"], ["search", "contrst=8", "--json"]])
def test_output_and_status_are_those_of_the_executable(tmp_path, args):
    forked, real = (run_cli(tmp_path, *args, check=False, fresh=fresh) for fresh in (False, True))
    assert real.returncode != 0
    assert vars(forked) == vars(real)


def test_a_command_starts_in_the_given_folder(tmp_path):
    write_images(tmp_path / "mine", ["a.png"])
    assert "mine: 1 added" in run_cli("data", "import", "mine", cwd=tmp_path).stdout
    assert (tmp_path / "data/library.sqlite").exists()


def test_a_signal_reaches_a_command_and_shows_in_its_status(tmp_path):
    with start_cli(tmp_path, "worker", stdout=subprocess.DEVNULL, start_new_session=True) as worker:
        assert worker.poll() is None
        os.killpg(worker.pid, signal.SIGKILL)
    assert worker.returncode == -signal.SIGKILL


def test_a_servers_first_worker_is_a_process_that_can_be_killed(tmp_path):
    with running_server(tmp_path) as server:
        worker = wait_for(server.worker_pid)
        os.kill(worker, signal.SIGKILL)
        wait_for(lambda: server.worker_pid() not in (None, worker))
        assert server.process.poll() is None
