"""Seconds and peak memory of a command, or of a server while it answers."""

import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tests.support import TEXSENSE, environment

SECONDS_BETWEEN_LOOKS = 0.05


@dataclass
class Cost:
    seconds: float
    megabytes: float


def cost_of(work: Callable[[], object], pid: int) -> Cost:
    """The memory is the highest resident size seen of that process and its children together."""
    root, done, sizes = psutil.Process(pid), threading.Event(), [0]

    def watch() -> None:
        family, looks = [root], 0
        while True:
            with suppress(psutil.NoSuchProcess):
                if looks % 10 == 0:  # finding children reads the whole process table
                    family = [root, *root.children(recursive=True)]
                looks += 1
                sizes.append(sum(each.memory_info().rss for each in family))
            if done.wait(SECONDS_BETWEEN_LOOKS):
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    started = time.perf_counter()
    try:
        work()
        seconds = time.perf_counter() - started
    finally:
        done.set()
        watcher.join()
    return Cost(seconds, max(sizes) / 1e6)


def cost_of_command(where, *args, env=None, cwd=None) -> Cost:
    """Runs the installed `texsense`, so that its start counts."""
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            [TEXSENSE, *map(str, args)],
            env=environment(where, env),
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        cost = cost_of(process.wait, process.pid)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"texsense {args} failed: {errors.read()[-500:]}")
    return cost
