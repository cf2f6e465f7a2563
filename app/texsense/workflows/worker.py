"""The process that owns torch: it runs jobs and, as a server's child, answers its calls."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from texsense.runtime.child import answer_calls
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings
lazy from texsense.classifiers.service import ClassifierService
lazy from texsense.estimates.dropped import estimate_image
lazy from texsense.studies.dashboard import show_dashboard
lazy from texsense.workflows.indexing import describe_file
lazy from texsense.workflows.job_kinds import new_executor
lazy from texsense.workflows.refreshing import Refresher

_NICENESS = 10


def serve_as_child(pipe: Connection, settings: Settings) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # searches go first
    library = Library(settings)
    classifiers = ClassifierService(library)
    handlers: dict[str, Callable[..., Future[Any]]] = {
        "classify": classifiers.classify,
        "heatmap": classifiers.heatmap,
        "estimate": partial(ThreadPoolExecutor(2).submit, partial(estimate_image, library)),
        "describe": partial(ThreadPoolExecutor(2).submit, partial(describe_file, library)),
        "dashboard": partial(ThreadPoolExecutor(1).submit, partial(show_dashboard, library)),
    }
    with _taking_jobs(library):
        answer_calls(pipe, handlers)
    os._exit(0)  # without waiting for a running job, which the next worker resumes


def work_until_stopped(library: Library) -> NoReturn:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with _taking_jobs(library):
        stop.wait()
    os._exit(0)


@contextmanager
def _taking_jobs(library: Library) -> Iterator[None]:
    stop = threading.Event()
    with new_executor(library, takes_jobs=True):
        threading.Thread(target=Refresher(library).keep_looking, args=(stop,), daemon=True).start()
        yield
        stop.set()
