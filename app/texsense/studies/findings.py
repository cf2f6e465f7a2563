"""What the dashboard finds in the answers, and how long it may keep that."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import BaseModel

# While answers arrive, examining them takes at most this share of the server's time.
_SHARE_OF_TIME = 0.02
_MOST_KEPT = 16


class Flag(BaseModel):
    kind: Literal["straight_lining", "speed", "repeats", "disagreement"]
    detail: str


class Agreement(BaseModel):
    group: str
    attribute: str
    kendall_w: float | None = None
    # Why it is undefined.
    reason: str | None = None


@dataclass(frozen=True)
class Findings:
    agreement: list[Agreement] = field(default_factory=list)
    # Both by rater.
    flags: dict[str, list[Flag]] = field(default_factory=dict)
    median_ms: dict[str, float] = field(default_factory=dict)


class Basis(NamedTuple):
    """What findings rest on: how far each rater is, since when, and who is excluded."""

    progress: dict[str, tuple[int, float]]
    excluded: frozenset[str]
    running: bool


class FindingsCache:
    """A dashboard polls. Exclusions and withdrawals show at once, and new answers soon."""

    def __init__(self) -> None:
        self._kept: dict[object, tuple[Basis, Findings, float]] = {}
        self._lock = threading.Lock()

    def get(self, key: object, basis: Basis, examine: Callable[[], Findings]) -> Findings:
        with self._lock:
            if key in self._kept:
                old, findings, good_until = self._kept[key]
                only_more = (
                    old.excluded == basis.excluded and old.progress.keys() <= basis.progress.keys()
                )
                if old == basis or (only_more and basis.running and time.monotonic() < good_until):
                    return findings
            started = time.thread_time()
            findings = examine()
            good_for = (time.thread_time() - started) / _SHARE_OF_TIME
            if len(self._kept) >= _MOST_KEPT:
                self._kept.clear()
            self._kept[key] = basis, findings, time.monotonic() + good_for
            return findings
