"""Runs the Compose file's services as processes that share no folder, as on separate machines."""

import re
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.support import start_cli, wait_for


class Machine:
    def __init__(self, service, folder, database_server):
        self.folder = folder
        self._service = service
        self._port = None
        folder.mkdir()
        self.env = {
            name: self._here(value).replace("postgresql://texsense@postgres", database_server)
            for name, value in service.environment.items()
        }
        self.env["HF_HUB_OFFLINE"] = "1"
        # The tests' database asks for no password, and no proxy is in front.
        for name in ("PGPASSWORD", "FORWARDED_ALLOW_IPS"):
            self.env.pop(name, None)

    @contextmanager
    def running(self, *more):
        with (self.folder / "log").open("w") as log:
            arguments = [*map(self._here, self._service.command[1:]), *more]
            self.process = start_cli(self.folder, *arguments, env=self.env, stdout=log, stderr=log)
            try:
                yield self
            finally:
                self.process.terminate()
                self.process.wait(60)
                print(self.log())

    @contextmanager
    def connected(self):
        def announced():
            assert self.process.poll() is None
            return re.search(r"Texsense is at http://\S+:(\d+)", self.log())

        self._port = int(wait_for(announced, 180)[1])
        headers = {"Authorization": f"Bearer {self.env['TEXSENSE_TOKEN']}"}
        url = f"http://127.0.0.1:{self._port}"
        with httpx.Client(base_url=url, headers=headers, timeout=180) as client:
            wait_for(lambda: client.get("/readyz").is_success)
            yield client

    def is_healthy(self):
        python, option, code = map(self._here, self._service.health_check)
        assert python == "python"
        if "HTTP" in code:
            code, replaced = re.subn(r"\b8000\b", str(self._port), code)
            assert replaced == 1
        return subprocess.run([sys.executable, option, code], capture_output=True).returncode == 0

    def log(self):
        return (self.folder / "log").read_text()

    def _here(self, text):
        """A container's paths, below this machine's folder."""
        return re.sub(r"(?<![^'])/(?:tmp(?=/)|(data))", rf"{self.folder}/\1", text)
