"""Chunks that cross to another worker, on its own DBOS queue, and what that worker does."""

import json
import logging
import threading
import time
import uuid
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from typing import Any

from texsense.runtime.jobs import system
from texsense.runtime.jobs.endings import Interrupted, explained
from texsense.runtime.jobs.lanes import ChunkFunction, Lanes, Task
from texsense.runtime.jobs.records import get_job, unfinished_ids
from texsense.runtime.library import Library

_IDLE_SECONDS = 10.0

logger = logging.getLogger(__name__)


def send_chunk(
    library: Library, worker: str, job_id: str, task: Task, items: Sequence[Any], *, large: bool
) -> str:
    """Returns the id to collect it by."""
    chunk_id = system.workflow_id(job_id, uuid.uuid4().hex)
    order = vars(task) | {"function": task.function.__name__}
    system.client(library).enqueue(
        {
            "workflow_name": system.CHUNK_WORKFLOW,
            "queue_name": worker,
            "workflow_id": chunk_id,
            "app_version": system.JOBS_VERSION,
        },
        job_id,
        order,
        large,
        items,
    )
    return chunk_id


def collect_chunks(library: Library, chunk_ids: list[str]) -> dict[str, list[Any] | None]:
    """The results of those that have ended, or None for one that its worker could not do."""
    client = system.client(library)
    ended = client.list_workflows(
        workflow_ids=chunk_ids, status=["SUCCESS", "ERROR"], load_input=False
    )
    if ended:
        client.delete_workflows([each.workflow_id for each in ended])
    return {each.workflow_id: each.output for each in ended}


@dataclass
class _Kept:
    job_id: str
    lanes: Lanes
    chunks: int = 0
    used_at: float = 0.0


class Helping:
    """Keeps a task's lanes from one chunk to the next, since their processes are slow to start."""

    def __init__(self, library: Library, functions: Iterable[ChunkFunction], cores: int) -> None:
        self._library = library
        self._functions = {function.__name__: function for function in functions}
        self._cores = cores
        self._kept: dict[str, _Kept] = {}
        self._lock = threading.Lock()
        self._closed = False

    def run_chunk(
        self, job_id: str, order: dict[str, Any], large: bool, items: list[Any]
    ) -> list[Any] | None:
        """None hands the chunk back. If the job's own process fails too, its error counts."""
        try:
            job = get_job(self._library, job_id)
            task = replace(Task(**order), function=self._functions[order["function"]])
            key = json.dumps([job_id, order, large, job.careful])
            with self._lock:
                if job.finished or self._closed:
                    return None
                if key not in self._kept:
                    lanes = Lanes(
                        self._library, task, cores=self._cores, large=large, careful=job.careful
                    )
                    self._kept[key] = _Kept(job_id, lanes)
                kept = self._kept[key]
                kept.chunks += 1
                running = kept.lanes.submit(items)
            try:
                return running.result()
            finally:
                with self._lock:
                    kept.chunks -= 1
                    kept.used_at = time.monotonic()
        except Interrupted, CancelledError:
            return None
        except Exception as error:
            logger.warning("This worker can't help with job %s. %s", job_id, explained(error).cause)
            return None

    def tidy(self) -> None:
        """Stops the chunks of jobs that were cancelled, and lets idle lanes go."""
        earlier = list(self._kept.items())
        unfinished = unfinished_ids(self._library) if earlier else set()
        with self._lock:
            for key, kept in earlier:
                is_idle = not kept.chunks and time.monotonic() - kept.used_at > _IDLE_SECONDS
                if is_idle or kept.job_id not in unfinished:
                    self._drop(key)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for key in list(self._kept):
                self._drop(key)

    def _drop(self, key: str) -> None:
        if kept := self._kept.pop(key, None):  # closing waits for an item, which may take long
            threading.Thread(target=kept.lanes.close, daemon=True).start()
