"""Keeps the spaces that are in use in step with the database, within a bound on memory."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

import sqlalchemy as sa

from texsense.errors import TexsenseError
from texsense.runtime.database import Database, current_revision
from texsense.runtime.failures import DATABASE_FAILURES
from texsense.search.loading import View, load_space, needs_renewal
from texsense.search.space import Space

MOST_SPACES = 8
# Three groups of a million textures. The space in use stays, however large it is.
MOST_BYTES = 520_000_000
_SECONDS_BETWEEN_LOOKS = 1.0
_FAILURES = (TexsenseError, *DATABASE_FAILURES)

logger = logging.getLogger(__name__)


@dataclass
class _Kept:
    space: Space | None = None
    used_at: float = 0.0
    changing: threading.Lock = field(default_factory=threading.Lock)
    renewing: threading.Lock = field(default_factory=threading.Lock)


class Keeper:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._kept: dict[View, _Kept] = {}
        # Whole spaces load one at a time, since each needs its own size in memory.
        self._loading_whole = threading.Lock()

    @contextmanager
    def current(self, view: View) -> Iterator[tuple[sa.Connection, Space]]:
        """A transaction, and the space as of that moment."""
        kept = self._kept.setdefault(view, _Kept())
        kept.used_at = time.monotonic()
        with self._current(view, kept) as current:
            yield current

    def keep_up(self, first: View, stop: threading.Event) -> None:
        """Loads `first`, and then every change to a kept space, before a search has to."""
        self._kept.setdefault(first, _Kept())
        while not stop.is_set():
            for view, kept in self._kept.copy().items():
                # A search that needs the space meets the same failure, and reports it.
                with suppress(*_FAILURES), self._current(view, kept):
                    pass
            stop.wait(_SECONDS_BETWEEN_LOOKS)

    @contextmanager
    def _current(self, view: View, kept: _Kept) -> Iterator[tuple[sa.Connection, Space]]:
        with ExitStack() as transaction:
            if space := kept.space:
                connection = transaction.enter_context(self._database.read())
            if not space or space.revision != current_revision(connection):
                transaction.close()
                # It begins under the lock, so that the kept space can't be newer than it.
                with kept.changing, ExitStack() as turn:
                    if kept.space is None:
                        turn.enter_context(self._loading_whole)
                    connection = transaction.enter_context(self._database.read())
                    space = self._caught_up(connection, view, kept)
            if needs_renewal(space) and kept.renewing.acquire(blocking=False):
                threading.Thread(target=self._renew, args=(view, kept), daemon=True).start()
            yield connection, space

    def _caught_up(self, connection: sa.Connection, view: View, kept: _Kept) -> Space:
        revision = current_revision(connection)
        if kept.space is None or kept.space.revision != revision:
            try:
                kept.space = load_space(connection, view, revision, kept.space)
            except TexsenseError:  # there is no such group or study
                self._kept.pop(view, None)
                raise
            self._make_room(view)
        return kept.space

    def _renew(self, view: View, kept: _Kept) -> None:
        """Searches go on in the old space. The first one afterwards adds what changed meanwhile."""
        try:
            if kept.space and not needs_renewal(kept.space):
                return  # the last renewal ended just now
            with self._loading_whole, self._database.read() as connection:
                space = load_space(connection, view, current_revision(connection), None)
            with kept.changing:
                kept.space = space
        except _FAILURES as error:
            logger.warning("A group's values could not be loaded again: %s", type(error).__name__)
        finally:
            kept.renewing.release()

    def _make_room(self, in_use: View) -> None:
        latest_first = sorted(self._kept.copy().items(), key=lambda pair: -pair[1].used_at)
        loaded = [(view, space) for view, kept in latest_first if (space := kept.space)]
        size = 0
        for place, (view, space) in enumerate(loaded):
            size += space.size_in_bytes
            if view != in_use and (place >= MOST_SPACES or size > MOST_BYTES):
                self._kept.pop(view, None)
