"""Fits slow heads side by side, a process a core. Their small steps would fight over the GIL."""

import multiprocessing
import signal
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ProcessPoolExecutor, wait
from contextlib import ExitStack
from functools import cached_property
from multiprocessing.synchronize import Event
from typing import Any

from texsense.classifiers.splits import Rows
from texsense.runtime.child import end_with_parent
from texsense.vision.backbones.machine import usable_cores
from texsense.vision.parts import Head, Labelled, Matrix

# Nearly a second of fitting. Less doesn't repay the start of a process.
_LEAST_PRODUCTS = 5e9
# Of features being fitted on at once. Each of them is held about three times.
_MOST_BYTES = 512 * 2**20
_SECONDS_BETWEEN_REPORTS = 0.25


class Lanes(ExitStack):
    """Leaving it ends the fits that are still running."""

    def __init__(self) -> None:
        super().__init__()
        self._cores = usable_cores()
        self._running: set[Future[Any]] = set()

    def start[T](self, work: Callable[[Labelled], T], head: Head, data: Labelled) -> Future[T]:
        """`work` fits `head`, and gives the same result here as in another process."""
        lanes = min(self._cores, _MOST_BYTES // max(data.features.nbytes, 1))
        if lanes < 2 or head.serial_products(data) < _LEAST_PRODUCTS:
            done: Future[T] = Future()
            done.set_result(work(data))
            return done
        self._wait(lanes - 1, data.on_progress)
        started = self._pool.submit(_run, work, data.features, data.targets, data.seed)
        self._running.add(started)
        return started

    def finish(self, on_progress: Callable[[int, int], None]) -> None:
        self._wait(0, on_progress)

    def _wait(self, most_running: int, on_progress: Callable[[int, int], None]) -> None:
        while len(self._running) > most_running:
            on_progress(0, 1)  # where a cancelled job stops
            ended, self._running = wait(self._running, _SECONDS_BETWEEN_REPORTS, FIRST_COMPLETED)
            for each in ended:
                each.result()

    @cached_property
    def _pool(self) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        left = context.Event()
        pool = self.enter_context(ProcessPoolExecutor(self._cores, context, _begin, (left,)))
        self.callback(left.set)
        return pool


# In a lane's own process: whether the parent has left `Lanes`.
_left: Event


def _begin(left: Event) -> None:
    global _left
    _left = left
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and leaves
    end_with_parent()


def _run[T](work: Callable[[Labelled], T], features: Matrix, targets: Rows, seed: int) -> T:
    def stop_if_left(done: int, total: int) -> None:
        if _left.is_set():
            raise CancelledError

    return work(Labelled(features, targets, seed, stop_if_left))
