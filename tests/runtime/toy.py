"""Workers with one cheap kind of job, which tests can hold at a known point.

Each works in a folder of its own, so a relative path is one that the others don't see.
"""

import os
import signal
import time
from pathlib import Path

from texsense.runtime.jobs.claiming import JobKind
from texsense.runtime.jobs.fanning import fan_out
from texsense.runtime.jobs.lanes import Task
from texsense.runtime.jobs.places import describe_places, require_seen
from texsense.runtime.library import Library


def _pass(event):
    """Logs the event, then waits for as long as the test holds this worker at it."""
    with Path("../log").open("a") as log:
        log.write(f"{Path.cwd().name} {event}\n")
    while Path(f"hold {event.split()[0]}").exists():
        time.sleep(0.05)


def square(_library, numbers, *, poison, places):
    require_seen(places)
    for number in numbers:
        _pass(f"item {number}")
        if number == poison:
            os.kill(os.getpid(), signal.SIGKILL)
        yield [number**2, Path.cwd().name]


def run(library, job, *, count=0, poison=None, uses_model=False, path=None, dies=False):
    job.step(lambda: _pass("first"))
    if dies:
        os.kill(os.getpid(), signal.SIGKILL)
    job.step(lambda: _pass("second"))
    setup = {"poison": poison, "places": describe_places(path and Path(path))}
    results = fan_out(
        library,
        job.id,
        Task(square, setup, size=2, uses_model=uses_model),
        range(count),
        count=count,
        cores=1,
        on_progress=lambda done: job.progress("Squaring", done, count),
    )
    return {"results": list(results), "by": Path.cwd().name}


KINDS = {
    "plain": JobKind(run),
    "model": JobKind(run, uses_model=True),
    "linked": JobKind(run, folders=lambda library, params: ["linked"]),
}


def work(settings, folder, gpu, clock_ahead):
    from texsense.runtime.jobs import claiming
    from texsense.runtime.jobs.executor import Executor

    os.chdir(folder)
    claiming.GRACE_SECONDS = 0.5
    true_time = time.time
    time.time = lambda: true_time() + clock_ahead
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    with Executor(
        Library(settings), KINDS, [square], takes_jobs=True, cores=1, gpu=gpu
    ) as executor:
        Path("id.draft").write_text(executor.id)
        Path("id.draft").rename("id")
        signal.sigwait([signal.SIGTERM])
    os._exit(0)
