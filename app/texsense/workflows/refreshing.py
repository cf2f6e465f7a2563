"""A worker's watch over the library, which starts a refit once changes have settled."""

import logging
import threading
import time

from texsense.features.cache import drop_damaged_features
from texsense.features.measures import IMPORT_FEATURES
from texsense.runtime.database import current_revision
from texsense.runtime.failures import DATABASE_FAILURES, first_line
from texsense.runtime.jobs.queue import submit_unless_under_way
from texsense.runtime.jobs.records import list_jobs
from texsense.runtime.library import Library
from texsense.workflows.estimating import refresh_request
from texsense.workflows.study_pace import refit_can_wait

QUIET_SECONDS = 1.0
# Ratings that never stop arriving are still learned from this often.
LONGEST_WAIT_SECONDS = 30.0
_POLL_SECONDS = 0.25

logger = logging.getLogger(__name__)


class Refresher:
    """It watches the revision, so it sees every process's writes, and those before a crash."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._seen: int | None = None
        self._changed_at = 0.0
        self._waiting_since: float | None = None

    def keep_looking(self, stop: threading.Event) -> None:
        is_checked = False
        while not stop.wait(_POLL_SECONDS):
            try:
                if not is_checked:
                    drop_damaged_features(self._library.database, IMPORT_FEATURES)
                    is_checked = True
                self.look(time.monotonic())
            except DATABASE_FAILURES as error:
                logger.warning("The database is out of reach: %s", first_line(error))
                stop.wait(QUIET_SECONDS)

    def look(self, now: float) -> None:
        """Starts at most one job for each change, so a job that fails isn't tried for ever."""
        with self._library.database.glance() as connection:
            revision = current_revision(connection)
        if revision != self._seen:
            self._seen, self._changed_at = revision, now
            if self._waiting_since is None:
                self._waiting_since = now
        if self._waiting_since is None:
            return
        settled = now - self._changed_at >= QUIET_SECONDS
        overdue = now - self._waiting_since >= LONGEST_WAIT_SECONDS
        if not (settled or overdue) or refit_can_wait(self._library):
            return
        if not list_jobs(self._library, kind="estimate", unfinished=True):
            if outdated := refresh_request(self._library):
                submit_unless_under_way(self._library, outdated)
            self._waiting_since = None
