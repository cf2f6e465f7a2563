"""A limit on the requests from one address, in this process."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable

from fastapi import HTTPException

_MOST_ADDRESSES = 10_000


class RateLimit:
    """A token bucket that holds a minute's requests. For the event loop only: it has no lock."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._clock = clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def take(self, address: str) -> None:
        now, per_second = self._clock(), self._per_minute / 60
        left, then = self._buckets.pop(address, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * per_second)
        self._buckets[address] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > _MOST_ADDRESSES:
            self._buckets.popitem(last=False)
        if left < 1:
            raise HTTPException(
                429,
                f"This address is over the limit of {self._per_minute:,} requests a minute.",
                {"Retry-After": str(math.ceil((1 - left) / per_second))},
            )
