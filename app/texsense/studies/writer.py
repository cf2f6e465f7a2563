"""One line for participants' writes, which the database would run one at a time anyway.

In it they are served in order and hold no thread or connection, where at SQLite's lock they would
sleep and poll. Answers that wait together share a commit, so a longer line moves faster.
"""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from texsense.runtime.library import Library
from texsense.studies.answers import Answer, Undo
from texsense.studies.saving import Saved, apply_actions, save_actions
from texsense.studies.starting import Start, start_session

_MOST_IN_A_COMMIT = 16


class _Waiting(NamedTuple):
    key: str
    actions: Sequence[Answer | Undo]
    saved: Future[Saved]


class Writer:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="answers")
        self._line: deque[_Waiting] = deque()

    def start(self, key: str, start: Start) -> Future[str]:
        return self._thread.submit(start_session, self._library, key, start)

    def save(self, key: str, actions: Sequence[Answer | Undo]) -> Future[Saved]:
        """The future is done only once they are committed."""
        saved: Future[Saved] = Future()
        saved.set_running_or_notify_cancel()
        self._line.append(_Waiting(key, actions, saved))
        self._thread.submit(self._serve)
        return saved

    def _serve(self) -> None:
        batch = [self._line.popleft() for _ in range(min(len(self._line), _MOST_IN_A_COMMIT))]
        if len(batch) > 1:
            with suppress(Exception):  # then each goes alone, so that only the faulty one fails
                self._save_together(batch)
                return
        for each in batch:
            try:
                each.saved.set_result(save_actions(self._library, each.key, each.actions))
            except Exception as error:
                each.saved.set_exception(error)

    def _save_together(self, batch: Sequence[_Waiting]) -> None:
        with self._library.database.change() as change:
            results = [apply_actions(change, each.key, each.actions) for each in batch]
        for each, result in zip(batch, results, strict=True):
            each.saved.set_result(result)


@lru_cache(maxsize=1)
def writer_for(library: Library) -> Writer:
    return Writer(library)
