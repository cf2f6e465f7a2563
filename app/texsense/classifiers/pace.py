"""Tells early how long a slow stage will take, from its pace on this machine."""

from collections.abc import Callable
from time import monotonic

Progress = Callable[[str, int, int | None], None]

_FIRST_AFTER_SECONDS = 10
_LONGEST_BETWEEN_SECONDS = 300


def paced(on_progress: Progress, stage: str, runs: int = 1) -> Callable[[int, int], None]:
    """Reports the first of `runs` equal runs, with the time that is left for them all."""
    # From the first report on, since loading a network is no part of its pace.
    first: tuple[float, int] | None = None
    due, shown = float(_FIRST_AFTER_SECONDS), stage

    def report(done: int, total: int) -> None:
        nonlocal first, due, shown
        first = began, done_then = first or (monotonic(), done)
        if (spent := monotonic() - began) >= due and done > done_then:
            # Seldom, as a log gets a line for each new wording.
            due = spent + min(spent, _LONGEST_BETWEEN_SECONDS)
            minutes = spent / (done - done_then) * (total * runs - done) / 60
            left = f"{minutes / 60:.0f} hours" if minutes > 120 else f"{minutes:.0f} minutes"
            shown = f"{stage}, about {left} left" if minutes >= 2 else stage
        on_progress(shown, done, total)

    return report
