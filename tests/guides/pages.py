"""Does what a page of the manual says: its `sh` and `python` blocks, in one bash session."""

import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.guides import stand_ins
from tests.support import TEXSENSE, TOKEN, environment, finished_job, running_server

CHECKOUT = Path(__file__).parents[2]
_BLOCKS = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)
_ADDRESS = "http://127.0.0.1:8000"
_PRELUDE = """
set -euo pipefail
python() {{ {python} "$@"; }}
texsense() {{
    PYTHONPATH={checkout} {python} -S -m tests.guides.command {texsense} {recipes} "$@"
}}
curl() {{ command curl -sS --fail-with-body --noproxy '*' "${{@/'{address}'/$ADDRESS}}"; }}
make() {{ grep -q "^$1:" {checkout}/Makefile; }}
"""


def steps_of(page):
    """Each command, with the lines that continue it. A Python block is one command."""
    for language, block in _BLOCKS.findall((CHECKOUT / page).read_text()):
        if language == "python":
            yield f"python - <<'END'\n{block}END"
            continue
        command = ""
        for line in block.splitlines(keepends=True):
            command += line
            if command.strip() and _is_whole(command):
                yield command.strip()
                command = ""
        assert not command.strip(), f"{page} leaves a command unfinished: {command}"


def _is_whole(command):
    checked = subprocess.run(["bash", "-n"], input=command, text=True, capture_output=True)
    return not command.endswith("\\\n") and not checked.stderr


class Reader:
    """Someone at a terminal, with a home folder and an empty library."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "home"
        # The page's examples of what only its reader knows, such as an address, and the real ones.
        self.real = {"paste-the-token-here": TOKEN}
        self.server = None
        self._outputs = []
        self._serving = ExitStack()
        stand_ins.write_readers_files(self.home)
        stand_ins.write_light_recipes(folder / "recipes")
        (self.home / ".venv/bin").mkdir(parents=True)
        (self.home / ".venv/bin/activate").touch()
        self._hub = {"HF_HOME": str(folder / "hub"), "HF_HUB_OFFLINE": "1"}
        self._shell = subprocess.Popen(
            ["bash"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=self.home,
            env=environment(folder / "library", self._hub | {"HOME": str(self.home)}),
        )
        paths = {"python": sys.executable, "checkout": CHECKOUT, "texsense": TEXSENSE}
        paths |= {"recipes": folder / "recipes", "address": _ADDRESS}
        self._run(_PRELUDE.format(**{key: shlex.quote(str(at)) for key, at in paths.items()}))

    def type(self, command):
        if "JOB_ID" in command:  # of the answer before, and asked for until the job has ended
            job = finished_job(self.server.client, json.loads(self._outputs[-1][1]))
            assert job["status"] == "done", job
            self.real["JOB_ID"] = job["id"]
        typed = command
        for example, real in self.real.items():
            typed = typed.replace(example, real)
        if typed.startswith("python"):  # curl looks the server up at each call, as it may change
            typed = typed.replace(_ADDRESS, self.server.url)
        if re.match(r"texsense serve *(#|$)", typed):
            self._serve()
        else:
            self._outputs.append((command, self._run(typed)))

    def output(self, start, which=0):
        """Standard output of one of the commands that start so."""
        found = [text for command, text in self._outputs if command.startswith(start)]
        assert found, f"no command starts with {start}"
        return found[which]

    def json(self, start, which=0):
        return json.loads(self.output(start, which))

    def close(self):
        self._serving.close()
        self._shell.communicate()

    def _serve(self):
        self._serving.close()
        settings = self._hub | dict(re.findall(r"(TEXSENSE_\w+)=(.*?)\0", self._run("env -0")))
        starting = running_server(settings["TEXSENSE_DATA_DIR"], env=settings)
        self.server = self._serving.enter_context(starting)
        self._run(f"ADDRESS={self.server.url}")

    def _run(self, command):
        out, err = self.folder / "stdout", self.folder / "stderr"
        files = f">{shlex.quote(str(out))} 2>{shlex.quote(str(err))} </dev/null"
        print(f"{{ {command}\n}} {files}; echo ok", file=self._shell.stdin, flush=True)
        succeeded = self._shell.stdout.readline()  # a failure ends the shell
        output = out.read_text(errors="replace")
        assert succeeded, f"{command}\n{output}\n{err.read_text(errors='replace')}"
        return output


def follow(page, folder, *, before=None, real=None):
    """`before` has functions of the reader, each for the command that starts with its key."""
    reader, waiting = Reader(folder), dict(before or {})
    reader.real |= real or {}
    try:
        for command in steps_of(page):
            for start in [start for start in waiting if command.startswith(start)]:
                waiting.pop(start)(reader)
            reader.type(command)
    finally:
        reader.close()
    assert not waiting, f"{page} has no command that starts with {list(waiting)}"
    return reader
