"""Makes a fault land at a known point of a real process, whatever the machine's speed."""

import json
import os
import signal
import uuid
from pathlib import Path

from tests.support import wait_for


class Traps:
    """They catch processes that were started with `env`, and their children."""

    def __init__(self, folder):
        self._folder = folder
        folder.mkdir()
        self.env = {"TRAPS": str(folder), "PYTHONPATH": str(Path(__file__).with_name("site"))}

    def arm(self, point, text, *, skip=0):
        """Holds the first thread, after `skip` others, that comes to one of these points.

        statement: it has run SQL that holds `text`, and has not committed.
        commit: it has committed such SQL, and has told nobody.
        failure: such SQL has failed.
        rename: it has written a file, and is about to give it a path that holds `text`.
        lock: it is about to take a lock file.
        """
        draft = self._folder / f"{point}-{uuid.uuid4().hex}"
        draft.write_text(json.dumps({"text": text, "skip": skip}))
        return Trap(draft.rename(draft.with_suffix(".armed")))

    def release(self):
        for file in self._folder.iterdir():
            file.unlink(missing_ok=True)


class Trap:
    def __init__(self, armed):
        self._armed = armed

    def caught(self):
        """Waits for it, and gives the process's id."""
        pattern = f"{self._armed.stem}.[0-9]*"
        return int(wait_for(lambda: list(self._armed.parent.glob(pattern)), 180)[0].suffix[1:])

    def release(self):
        self._armed.with_suffix(f".{self.caught()}").unlink()


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in _read(task).split()]
    return children + [each for child in children for each in descendants(child)]


def is_alive(pid):
    """A process that has ended, and that nobody has waited for, is not."""
    return _read(Path(f"/proc/{pid}/stat")).rpartition(") ")[2][:1] not in ("", "Z")


def kill(pid):
    """Returns once it has ended, and so has everything that it started."""
    family = [pid, *descendants(pid)]
    os.kill(pid, signal.SIGKILL)
    try:
        wait_for(lambda: not any(map(is_alive, family)))
    finally:
        for orphan in filter(is_alive, family):
            os.kill(orphan, signal.SIGKILL)


def _read(path):
    try:
        return path.read_text()
    except FileNotFoundError, ProcessLookupError:
        return ""
