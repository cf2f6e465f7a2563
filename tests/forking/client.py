"""Starts `texsense` as a fork of a process that has imported it, which saves seconds each time."""

import json
import os
import select
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

PRELOADED = """
    texsense.cli.main texsense.workflows.jobs texsense.web.server texsense.vision.backbones
    alembic.command filelock fsspec httptools jinja2 pandas psycopg rich.progress scipy.stats
    sqlalchemy.dialects.postgresql sqlalchemy.dialects.sqlite uvloop
""".split()  # noqa: SIM905
# These repay their import only over the whole suite.
SELDOM_NEEDED = """
    matplotlib.figure sklearn.cluster sklearn.svm torch timm huggingface_hub.file_download openvino
""".split()  # noqa: SIM905

_ADDRESS = "FORK_SERVER_FOR_TESTS"
# Any other variable may be read by Python as it starts, or by a package on import.
_READ_LATE = ("TEXSENSE_", "HF_", "AWS_", "FSSPEC_", "COLUMNS", "LINES")
_FORKABLE_OPTIONS = {"stdin", "stdout", "stderr", "text", "cwd", "start_new_session"}


@contextmanager
def running_fork_server(modules):
    """One serves all of pytest's workers, which inherit its address. Forking is safe on Linux."""
    with tempfile.TemporaryDirectory() as folder, _socket() as listener:
        os.environ[_ADDRESS] = f"{folder}/socket"
        listener.bind(os.environ[_ADDRESS])
        listener.listen()
        script = Path(__file__).with_name("server.py")
        command = [sys.executable, "-P", script, str(listener.fileno()), *modules]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        with subprocess.Popen(command, pass_fds=[listener.fileno()], **streams):
            listener.close()
            yield


def can_fork(variables, options):
    read_late = all(name.startswith(_READ_LATE) for name in variables)
    return _ADDRESS in os.environ and read_late and set(options) <= _FORKABLE_OPTIONS


class ForkedCommand(subprocess.Popen):
    """A process of its own, with its own id, streams and exit status, but not our child."""

    def _execute_child(self, args, _program, _before, _close, _fds, cwd, env, *rest):
        pipes, new_session = rest[3:9], rest[14]
        given = (pipes[0], pipes[3], pipes[5])
        request = {
            "argv": args,
            "env": {name: os.fspath(value) for name, value in env.items()},
            "cwd": str(Path(cwd or ".").resolve()),
            "fds": [0, 1, 2],
            "new_session": new_session,
        }
        self._watcher = _socket()
        self._watcher.connect(env[_ADDRESS])
        streams = [number if fd == -1 else fd for number, fd in enumerate(given)]
        socket.send_fds(self._watcher, [json.dumps(request).encode()], streams)
        self.pid = int(self._watcher.recv(32))
        self._close_pipe_fds(*pipes)

    def _try_wait(self, flags):
        if flags & os.WNOHANG and not _is_readable(self._watcher):
            return 0, 0
        with self._watcher:
            return self.pid, int(self._watcher.recv(32))

    def _internal_poll(self):
        if self._waitpid_lock.acquire(blocking=False):
            try:
                if self.returncode is None and _is_readable(self._watcher):
                    self._handle_exitstatus(self._try_wait(0)[1])
            finally:
                self._waitpid_lock.release()
        return self.returncode


def _is_readable(connection):
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    return bool(poller.poll(0))


def _socket():
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
