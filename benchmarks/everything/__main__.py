"""Times every feature through each interface that offers it, with peak memory.

python -m benchmarks.everything [--size small large] [--interface command http pages]

Each interface gets a library of its own, so none profits from another's caches.
"""

import argparse
import shlex
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.everything.features import Feature, features
from benchmarks.everything.inputs import SIZES, Size, write_inputs
from benchmarks.everything.pages import time_in_browser
from benchmarks.measuring import Cost, cost_of, cost_of_command
from tests.support import running_server
from texsense.runtime.jobs.records import UNFINISHED

Timings = Iterator[tuple[str, Cost]]


def by_command(folder: Path, size: Size) -> Timings:
    for feature in features(size):
        if feature.command:
            arguments = shlex.split(feature.command)
            yield feature.name, cost_of_command(folder / "by-command", *arguments, cwd=folder)


def by_http(folder: Path, size: Size) -> Timings:
    with running_server(folder / "by-http", fresh=True) as server:
        call = partial(send, server.client, folder, {})
        for feature in features(size):
            for earlier in feature.before:
                call(earlier)
            if feature.request:
                wait_until_idle(server.client)
                yield feature.name, cost_of(partial(call, feature), server.process.pid)


def send(client, folder: Path, kept: dict, feature: Feature) -> None:
    """Returns when the answer is whole, or the job that it started has ended."""
    method, path = feature.request.format(**kept).split()
    files = feature.file and {"file": (feature.file, (folder / feature.file).read_bytes())}
    answer = client.request(method, path, json=feature.json, files=files, timeout=None)
    assert answer.is_success, f"{feature.request}: {answer.text}"
    kept.update({name: answer.json()[name] for name in feature.keep})
    if answer.status_code == 202:
        job = answer.json()
        while job["status"] in UNFINISHED:
            time.sleep(0.1)
            job = client.get(f"/jobs/{job['id']}").json()
        assert job["status"] == "done", job


def wait_until_idle(client) -> None:
    while any(job["status"] in UNFINISHED for job in client.get("/jobs").json()["items"]):
        time.sleep(0.1)


INTERFACES = {"command": by_command, "http": by_http}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    every = [*INTERFACES, "pages"]
    parser.add_argument("--size", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--interface", nargs="+", choices=every, default=every)
    parser.add_argument("--seed", type=int, default=0, help="Draws other inputs.")
    options = parser.parse_args()
    for size in options.size:
        with tempfile.TemporaryDirectory() as scratch:
            write_inputs(Path(scratch), SIZES[size], options.seed)
            for interface in options.interface:
                print(f"\n{size}, {interface}", flush=True)
                if interface == "pages":
                    time_in_browser(Path(scratch), SIZES[size])
                    continue
                for name, cost in INTERFACES[interface](Path(scratch), SIZES[size]):
                    print(f"{name:28}{cost.seconds:9.3f} s{cost.megabytes:7.0f} MB", flush=True)


if __name__ == "__main__":
    main()
