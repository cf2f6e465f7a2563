"""Runs chunks in a process of their own, which has its own interpreter lock and can die alone."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

from texsense.errors import TexsenseError
from texsense.runtime.jobs.endings import explained, interruption, will_resume
from texsense.runtime.library import Library
from texsense.runtime.settings import Settings

Work = Callable[[Library, Sequence[Any]], Iterable[Any]]


class Died(Exception):
    pass


class Apart:
    """For one thread. The process starts when it is first needed, and again after it has died."""

    def __init__(self, settings: Settings, work: Work, variables: Mapping[str, str]) -> None:
        self._opening = (settings, work)
        self._variables = {**os.environ, **variables, "PYTHONPATH": os.pathsep.join(sys.path)}
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, items: Sequence[Any]) -> list[Any]:
        if self._process is None or self._process.poll() is not None:
            self._start()
        return self._ask(items)

    def kill(self) -> None:
        """From any thread."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()

    def _start(self) -> None:
        self.close()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._variables,
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        try:
            self._ask(self._opening)
        except Died as error:  # through no fault of a file
            raise TexsenseError(
                "A process for this job died as it started.",
                mend="Check that the machine has enough memory, then start the job again.",
            ) from error

    def _ask(self, question: object) -> list[Any]:
        process = self._process
        assert process is not None
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(question, process.stdin)
            process.stdin.flush()
            answer: list[Any] | BaseException = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.close()
            raise Died from error
        if isinstance(answer, BaseException):
            raise answer
        return answer


def _answer(questions: BinaryIO, answers: BinaryIO) -> None:
    settings, work = pickle.load(questions)
    library, items = None, ()
    while True:
        answer: list[Any] | BaseException
        try:
            library = library or Library(settings)
            answer = list(work(library, items)) if items else []
        except Exception as error:
            cause = error.__cause__ or error  # a library that can't be opened names the outage
            passes = will_resume(error) or will_resume(cause)
            answer = interruption(error) if passes else explained(error)
        pickle.dump(answer, answers)
        answers.flush()
        items = pickle.load(questions)


def _end_after(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_after, args=(os.getppid(),), daemon=True).start()
    to_parent = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a decoder prints stays out of the answers
    with suppress(EOFError, BrokenPipeError):
        _answer(sys.stdin.buffer, to_parent)
    os._exit(0)
