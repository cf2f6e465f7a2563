"""Runs one task's chunks on this machine's cores."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from queue import LifoQueue
from typing import Any

from texsense.errors import TexsenseError
from texsense.runtime.jobs.apart import Apart, Died
from texsense.runtime.jobs.endings import Interrupted
from texsense.runtime.library import Library

# Called as function(library, items, **setup). It gives one result an item, in order, and none is
# None. Items, setup and results are JSON, and running it twice does no harm.
ChunkFunction = Callable[..., Iterable[Any]]

CRASH_REASON = "It crashed the process that read it, twice."

_MOST_LANES = 8
_MOST_CRASHES_IN_A_ROW = 20
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Task:
    function: ChunkFunction
    setup: dict[str, Any] = field(default_factory=dict)
    # The most items in a chunk.
    size: int = 25
    # Whether one call keeps every core busy.
    threaded: bool = False
    # Whether it belongs on a GPU.
    uses_model: bool = False

    def lanes_on(self, cores: int) -> int:
        return 1 if self.threaded else min(cores, _MOST_LANES)


class Lanes:
    """Threads share the interpreter lock, so a `large` task repays processes for all but one lane.

    When `careful`, no item is touched in this process, and one that kills its own gives None.
    """

    def __init__(
        self, library: Library, task: Task, *, cores: int, large: bool, careful: bool
    ) -> None:
        width = task.lanes_on(cores) if large or not careful else 1
        apart = width if careful else width - 1 if large else 0
        self._library = library
        self._work = partial(task.function, **task.setup)
        variables = {} if task.threaded else _ONE_THREAD
        self._processes = [Apart(library.settings, self._work, variables) for _ in range(apart)]
        self._free: LifoQueue[Apart | None] = LifoQueue()
        for lane in [*self._processes, *[None] * (width - apart)]:
            self._free.put(lane)
        self._threads = ThreadPoolExecutor(width, "lane")
        self._closed = threading.Event()
        self._crashes_in_a_row = 0

    def submit(self, items: Sequence[Any]) -> Future[list[Any]]:
        return self._threads.submit(self._run, items)

    def close(self) -> None:
        """Chunks under way stop at their next item."""
        self._closed.set()
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.close()

    def _run(self, items: Sequence[Any]) -> list[Any]:
        lane = self._free.get()
        try:
            return self._run_apart(lane, items) if lane else self._run_here(items)
        finally:
            self._free.put(lane)

    def _run_here(self, items: Sequence[Any]) -> list[Any]:
        results = []
        for result in self._work(self._library, items):
            if self._closed.is_set():
                raise Interrupted
            results.append(result)
        return results

    def _run_apart(self, lane: Apart, items: Sequence[Any], *, again: bool = False) -> list[Any]:
        if self._closed.is_set():
            raise Interrupted
        try:
            results = lane.run(items)
        except Died:
            if not again:
                return [self._run_apart(lane, [item], again=True)[0] for item in items]
            self._crashes_in_a_row += 1
            if self._crashes_in_a_row == _MOST_CRASHES_IN_A_ROW:
                raise TexsenseError(
                    f"{_MOST_CRASHES_IN_A_ROW} files in a row crashed the process that read them.",
                    mend="Check that the machine has enough memory, then start the job again.",
                ) from None
            return [None]
        self._crashes_in_a_row = 0
        return results
