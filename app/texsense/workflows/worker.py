"""The process that owns torch: it runs jobs and, as a server's child, classifies."""

import os
import signal
from multiprocessing.connection import Connection
from typing import NoReturn

from texsense.runtime.child import answer_calls
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings

_NICENESS = 10


def serve_as_child(pipe: Connection, settings: Settings) -> NoReturn:
    # Imported here, since the web process imports this module to name the function.
    from texsense.classifiers.service import ClassifierService
    from texsense.runtime.jobs.executor import Executor
    from texsense.workflows.jobs import JOB_FUNCTIONS

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # searches go first
    library = Library(settings)
    with Executor(library, JOB_FUNCTIONS, takes_jobs=True):
        answer_calls(pipe, ClassifierService(library).classify)
    os._exit(0)  # without waiting for a running job, which the next worker resumes


def work_until_stopped(library: Library) -> NoReturn:
    import threading

    from texsense.runtime.jobs.executor import Executor
    from texsense.workflows.jobs import JOB_FUNCTIONS

    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with Executor(library, JOB_FUNCTIONS, takes_jobs=True):
        stop.wait()
    os._exit(0)
