"""Ways to drive the real command and server, and to make small libraries."""

import json
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import httpx
import numpy as np
import pytest
from PIL import Image

from tests.forking.client import ForkedCommand, can_fork
from texsense.catalog.revisions import stamp_textures
from texsense.ratings.means import get_study_id
from texsense.ratings.tables import ratings, studies
from texsense.runtime.database import insert_or_ignore
from texsense.runtime.library import Library

TEXSENSE = str(Path(sys.executable).with_name("texsense"))
TOKEN = "token-for-tests"
NO_BACKBONE = {"TEXSENSE_ESTIMATE_FEATURES": "measures"}


def missing(what):
    """Skips on a developer's machine. In CI nothing may be missing."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


def environment(where, extra=None):
    """`where` is a data folder, or a Library so that its database is used too."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("TEXSENSE_")}
    if isinstance(where, Library):
        env["TEXSENSE_DATABASE_URL"] = where.settings.database_url or ""
        where = where.settings.data_dir
    env |= NO_BACKBONE
    return env | {"TEXSENSE_DATA_DIR": str(where), "TEXSENSE_TOKEN": TOKEN} | (extra or {})


def start_cli(where, *args, env=None, fresh=False, **options):
    """A Popen. A test of what the command imports, or of its memory, needs a `fresh` Python."""
    start = ForkedCommand if not fresh and can_fork(env or {}, options) else subprocess.Popen
    options = {"stdin": subprocess.DEVNULL} | options
    return start([TEXSENSE, *map(str, args)], env=environment(where, env), **options)


def run_cli(where, *args, env=None, check=True, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with start_cli(where, *args, env=env, **streams | options) as process:
        try:
            output, errors = process.communicate(timeout=300)
        finally:
            process.kill()
    assert not check or process.returncode == 0, errors
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def cli_json(where, *args, env=None):
    return json.loads(run_cli(where, *args, "--json", env=env).stdout)


def free_ports(count):
    """Below those of outgoing connections, which could take a port before its server does."""
    ports = set()
    while len(ports) < count:
        port = random.SystemRandom().randrange(15_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports.add(port)
    return list(ports)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return outcome


def finished_job(client, job):
    def ended():
        latest = client.get(f"/jobs/{job['id']}").json()
        return latest if latest["status"] not in ("queued", "running") else None

    return wait_for(ended, 180)


@dataclass
class Server:
    url: str
    token: str
    client: httpx.Client
    process: subprocess.Popen

    def worker_pid(self):
        """Of the child that runs jobs. None while it is being restarted."""
        threads = Path(f"/proc/{self.process.pid}/task")
        if not threads.exists():
            missing("/proc")
        for thread in threads.iterdir():
            with suppress(OSError):  # threads and children come and go
                for child in (thread / "children").read_text().split():
                    command = Path(f"/proc/{child}/cmdline").read_text()
                    if command and "resource_tracker" not in command:
                        return int(child)
        return None


@contextmanager
def running_server(where, *, env=None, args=("serve",), fresh=False):
    with tempfile.NamedTemporaryFile("w+") as log:
        process = start_cli(
            where, *args, "--port", "0", env=env, fresh=fresh, stdout=log, stderr=log
        )

        def announced():
            output = Path(log.name).read_text()
            assert process.poll() is None, output
            return re.search(r"(http://\S+)/signin\?token=(\S+)", output)

        try:
            url, token = wait_for(announced).groups()
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=url, headers=headers, timeout=120) as client:
                wait_for(lambda: client.get("/readyz").is_success)
                yield Server(url, token, client, process)
        finally:
            process.terminate()
            process.wait(30)
            print(Path(log.name).read_text())


def image_bytes(seed, *, size=(64, 48), format="PNG"):
    """Coloured noise whose grain and contrast depend on the seed."""
    rng = np.random.default_rng(seed)
    cells = rng.normal(128, rng.uniform(10, 60), (*rng.integers(3, 40, 2), 3)).clip(0, 255)
    file = BytesIO()
    Image.fromarray(cells.astype(np.uint8)).resize(size).save(file, format)
    return file.getvalue()


def write_images(folder, names, *, first_seed=0):
    for seed, name in enumerate(names, first_seed):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(image_bytes(seed, format="PNG" if name.endswith("png") else "JPEG"))
    return folder


class InlineJob:
    """Stands in for a JobContext, to run a job's function without a queue."""

    def __init__(self):
        self.id = os.urandom(8).hex()

    def progress(self, stage, done=0, total=None):
        pass

    def step(self, work):
        return json.loads(json.dumps(work()))


def import_path(library, path, **options):
    """Imports in this process and returns the summary."""
    from texsense.workflows.importing import path_request, run_import

    return run_import(library, InlineJob(), **path_request(path, **options).params)


def rate(library, answers, *, study="study"):
    """Stores rows of group, rater, texture id, attribute and value, bypassing any file."""
    with library.database.change() as change:
        connection = change.connection
        connection.execute(insert_or_ignore(connection, studies).values(name=study))
        fixed = {"study_id": get_study_id(connection, study), "repeat": 1, "votes": 1}
        fixed |= {"scale_min": 1, "scale_max": 9, "reversed": False}
        names = ("group_key", "rater", "texture_id", "attribute_key", "value")
        rows = [dict(zip(names, row, strict=True), raw=row[-1], **fixed) for row in answers]
        if rows:
            connection.execute(ratings.insert(), rows)
        stamp_textures(change, [row["texture_id"] for row in rows])
