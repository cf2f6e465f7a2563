"""A throwaway S3 server, SeaweedFS, on loopback."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from tests.support import free_ports, missing, wait_for

# Before any client is made, here or in a child: none may ask a cloud's metadata service for keys.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

ACCESS_KEY = "access-key-for-tests"
SECRET_KEY = "secret-key-for-tests"
BUCKET = "textures"

_INSTALLED = Path(sys.prefix, "programs", "bin")  # by .ci/run
_PARTS = ("master", "volume", "filer", "s3")
_OPTIONS = (
    "-ip=127.0.0.1",
    "-ip.bind=127.0.0.1",
    "-master.telemetry=false",
    "-master.peers=none",  # no election to wait for
    "-master.volumeSizeLimitMB=1024",
    "-volume.max=32",
    "-volume.minFreeSpace=0",
    "-s3",
    "-s3.port.iceberg=0",
)


@dataclass(frozen=True)
class S3Server:
    endpoint: str

    def settings(self):
        """Fields of Settings for one more empty store."""
        return {
            "storage_url": f"s3://{BUCKET}/{uuid.uuid4().hex}",
            "s3_endpoint": self.endpoint,
            "s3_access_key": ACCESS_KEY,
            "s3_secret_key": SECRET_KEY,
        }


def program(name):
    """One that .ci/run installs from conda-forge."""
    return shutil.which(name, path=_INSTALLED) or shutil.which(name) or missing(name)


def variables(settings):
    """What S3Server.settings() gave, as the `env` of a command, server or worker."""
    return {f"TEXSENSE_{name.upper()}": value for name, value in settings.items()}


@pytest.fixture(scope="session")
def s3_server():
    with running_s3() as server:
        yield server


@contextmanager
def running_s3():
    weed = program("weed")
    parts = [f"-{part}.port{kind}" for part in _PARTS for kind in ("", ".grpc")]
    ports = dict(zip(parts, free_ports(len(parts)), strict=True))
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        keys = {"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}
        user = {"name": "tests", "credentials": [keys], "actions": ["Admin"]}
        Path(folder, "s3.json").write_text(json.dumps({"identities": [user]}))
        command = [weed, "server", *_OPTIONS, *(f"{name}={port}" for name, port in ports.items())]
        command += [f"-dir={folder}", f"-s3.config={folder}/s3.json"]
        command += [f"-{part}.localSocket={folder}/{part}.sock" for part in ("filer", "s3")]
        # With a home of its own, so that it reads nobody's settings or keys.
        env = {"HOME": folder, "TMPDIR": folder, "AWS_EC2_METADATA_DISABLED": "true"}
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        endpoint = f"http://127.0.0.1:{ports['-s3.port']}"

        def ready():
            assert process.poll() is None, Path(log.name).read_text()
            try:
                with httpx.Client(trust_env=False, verify=False, timeout=60) as client:
                    client.get(endpoint)
                    # The first file makes the bucket, and its first volume.
                    first = f"http://127.0.0.1:{ports['-filer.port']}/buckets/{BUCKET}/first"
                    return client.put(first, content=b"first").is_success
            except httpx.TransportError:
                return False

        try:
            wait_for(ready, 180)
            yield S3Server(endpoint)
        finally:
            process.kill()
            process.wait()
