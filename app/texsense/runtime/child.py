"""A child process that is restarted when it dies, and answers calls over a pipe."""

import itertools
import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Self

from texsense.errors import TexsenseError, Unavailable
from texsense.runtime.failures import explain_failure

_RESTART_SECONDS = 1.0
_STOP_SECONDS = 5.0

logger = logging.getLogger(__name__)


class SupervisedChild:
    """Runs `main(pipe, *args)`, which should end in answer_calls(). Calls wait while it starts."""

    def __init__(self, main: Callable[..., None], *args: Any) -> None:
        self._main = main
        self._args = args
        self._waiting: dict[int, Future[Any]] = {}
        self._call_ids = itertools.count()
        self._sender = ThreadPoolExecutor(1)  # a send blocks until the child reads it
        self._stopping = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)

    def __enter__(self) -> Self:
        self._spawn()
        self._supervisor.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._stopping.set()
        self._sender.submit(self._pipe.send, None)
        self._supervisor.join(_STOP_SECONDS)
        self._process.kill()
        self._sender.shutdown(wait=False, cancel_futures=True)

    def call(self, name: str, *args: Any) -> Future[Any]:
        answer: Future[Any] = Future()
        answer.set_running_or_notify_cancel()
        self._sender.submit(self._send, answer, (name, *args))
        return answer

    def _send(self, answer: Future[Any], args: tuple[Any, ...]) -> None:
        call_id = next(self._call_ids)
        self._waiting[call_id] = answer
        try:
            self._pipe.send((call_id, args))
        except OSError:
            self._fail(call_id)

    def _spawn(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, childs_end = context.Pipe()
        self._process = context.Process(target=_run, args=(self._main, childs_end, *self._args))
        self._process.start()
        childs_end.close()

    def _supervise(self) -> None:
        while True:
            self._read_answers()
            self._process.join()
            for call_id in list(self._waiting):
                self._fail(call_id)
            if self._stopping.wait(_RESTART_SECONDS):
                return
            logger.warning("The worker ended with status %s; restarting it", self._process.exitcode)
            self._spawn()

    def _read_answers(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                call_id, result, error = self._pipe.recv()
                answer = self._waiting.pop(call_id)
                if error is None:
                    answer.set_result(result)
                else:
                    answer.set_exception(error)

    def _fail(self, call_id: int) -> None:
        if answer := self._waiting.pop(call_id, None):
            answer.set_exception(Unavailable("The worker is restarting.", mend="Try again."))


def _run(main: Callable[..., None], *args: Any) -> None:
    # Starting or stopping in good order can wait for ever on a database that is away.
    end_with_parent(_STOP_SECONDS)
    main(*args)


def end_with_parent(grace_seconds: float = 0) -> None:
    """From now on this process ends that long after its parent does, whatever it is doing."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            time.sleep(grace_seconds)
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def answer_calls(pipe: Connection, handlers: Mapping[str, Callable[..., Future[Any]]]) -> None:
    """Returns when the parent says to stop, or dies. A handler must not block."""
    sending = threading.Lock()

    def reply(call_id: int, answer: Future[Any]) -> None:
        error = _explained(failure) if (failure := answer.exception()) else None
        with sending, suppress(OSError):
            pipe.send((call_id, None if error else answer.result(), error))

    with suppress(EOFError, OSError):
        while call := pipe.recv():
            call_id, (name, *args) = call
            try:
                answer = handlers[name](*args)
            except Exception as error:
                answer = Future()
                answer.set_exception(error)
            answer.add_done_callback(partial(reply, call_id))


def _explained(error: BaseException) -> TexsenseError:
    """An error's cause doesn't cross the pipe, so it is judged here."""
    known = explain_failure(error)
    if isinstance(error, TexsenseError):
        return known or error
    logger.error("A call failed", exc_info=error)
    return known or TexsenseError("The worker hit a fault.", mend="The server's log has more.")
