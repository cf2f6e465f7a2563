"""Limits on one request to classify, and on the work that may wait."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from texsense.errors import Unavailable

MAX_REQUEST_IMAGES = 256
MAX_REQUEST_MB = 256
MAX_WAITING_REQUESTS = 64

# Each is above a request's own limit, so an idle server takes any legal request.
_CAPACITY = {
    "requests": MAX_WAITING_REQUESTS,
    "images": 2 * MAX_REQUEST_IMAGES,
    "bytes": 2 * MAX_REQUEST_MB * 2**20,
}


class Backlog:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: Counter[str] = Counter()

    @contextmanager
    def ticket(self) -> Iterator[Counter[str]]:
        """Refuses at once when full. What is added to the ticket is given back at its end."""
        ticket: Counter[str] = Counter()
        self._check(requests=1, images=1, bytes=1)
        try:
            yield ticket
        finally:
            with self._lock:
                self._held -= ticket

    def add(self, ticket: Counter[str], **amounts: int) -> None:
        with self._lock:
            self._check(**amounts)
            self._held.update(amounts)
            ticket.update(amounts)

    def _check(self, **amounts: int) -> None:
        if any(self._held[what] + amount > _CAPACITY[what] for what, amount in amounts.items()):
            raise Unavailable("Too many images are waiting to be classified.", mend="Try again.")
